/* What a test has shown goes stale. */
// prove: -c branch
// witness: -O0
#include <string.h>
#define LIVE(c) if (c) return 1; return 0
struct item { int n; struct item *next; };
int global;
int answer(void);

int reloaded(struct item *a, struct item *b) { if (a->n) return 0; b->n++; LIVE(a->n); }
int advanced(struct item *p) { while (p && p->n == 0) p = p->next; LIVE(p && p->n == 3); }
int stale_copy(int *p, int *q) { int old = *p; *q = 1; if (old) return 0; LIVE(*p); }
int stale_global(void) { int old = global; global = 1 - (old & 1); if (old) return 0; LIVE(global); } // may-be-proved: global is false
int two_answers(void) { int a = answer(); LIVE(a != answer()); }
int by_index(int *a, int i, int j) { a[i] = 0; a[j] = 1; LIVE(a[i]); }
int other_index(int *a, int i, int j) { if (a[i]) return 0; LIVE(a[j]); }
int after_fill(int *p, char *q, unsigned long n) { *p = 0; memset(q, 1, n); LIVE(*p); }
int last_round(const int *a, unsigned n)
{
    int before = 0, now = 0;
    for (unsigned i = 0; i < n; i++) {
        before = now;
        now = a[i];
    }
    LIVE(before != now && before == 2);
}
int flag_of_last_round(unsigned n)
{
    int was_small = 1;
    unsigned i;
    for (i = 0; i < n; i++)
        was_small = i < 3;
    LIVE(was_small && i == 3);
}
int stored_in_loop(unsigned n)
{
    int cell[1] = {0}, seen = 0;
    while (n--) {
        seen = cell[0];
        cell[0] = 1;
    }
    LIVE(seen);
}
int walks(unsigned n) { char a[8] = {0}, *p = a; for (n &= 7; n; n--) *p++ = 1; LIVE(a[5] && !a[6]); }
int nested(unsigned n)
{
    unsigned total = 0;
    for (unsigned i = 0; i < n && i < 40; i++)
        for (unsigned j = 0; j < i; j++)
            total++;
    LIVE(total == 780);
}
static int same(int x) { return x; }
int two_calls(int a, int b) { if (same(a) != 1) return 0; LIVE(same(b) == 2); }
static void swap(int *a, int *b) { *a ^= *b; *b ^= *a; *a ^= *b; }
int swaps_itself(int c) { int x = 1, y = 1; swap(&x, c ? &x : &y); LIVE(x == 0); }
int truncated(long x) { if ((int)x != 0) return 0; LIVE(x); }
int widened(signed char c) { if ((unsigned char)c < 128) return 0; LIVE(c == -1); }
int masked(unsigned x) { if ((x & 6) == 6) return 0; LIVE((x & 2) && x > 6); }
int defaulted(int x) { switch (x) { case 1: case 3: return 0; default: LIVE(x == 2); } }
int shared_case(int x) { switch (x) { case 1: case 3: LIVE(x == 3); } return 0; }
int floats_equal(double a, double b) { long x, y; memcpy(&x, &a, 8); memcpy(&y, &b, 8); LIVE(a == b && x != y); }
int vectors(int x) { typedef int four __attribute__((vector_size(16))); four v = {0, 0, 0, 0}; v[x & 3] = 1; LIVE(v[2]); }
int complex_square(double x) { _Complex double z = __builtin_complex(0.0, x); LIVE(__real__(z * z) < 0); }

#ifdef WITNESS
#include <assert.h>
int answer(void) { static int n; return n++; }
int main(void)
{
    struct item last = {3, 0}, first = {0, &last}, zero = {0, 0};
    int a[3] = {0, 2, 1}, x = 0;
    assert(reloaded(&zero, &zero) && advanced(&first) && stale_copy(&x, &x) && stale_global());
    assert(two_answers() && other_index(a, 0, 1) && last_round(a, 3) && by_index(a, 0, 0));
    assert(after_fill(a, (char *)a, 1) && flag_of_last_round(3) && stored_in_loop(2) && walks(6));
    assert(nested(40) && two_calls(1, 2) && swaps_itself(1) && truncated(1L << 32) && widened(-1));
    assert(masked(10) && defaulted(2) && shared_case(3) && floats_equal(0.0, -0.0) && vectors(2));
    assert(complex_square(1));
    return 0;
}
#endif
