/* Control that does not follow the nesting of the text. */
// prove: -c branch
// witness: -O0
#include <stdarg.h>
#include <stdlib.h>
#define LIVE(c) if (c) return 1; return 0

static void set_all(int v, ...) { va_list ap; va_start(ap, v); *va_arg(ap, int *) = v; va_end(ap); }
int variadic(int v) { int x = 0; set_all(v, &x); LIVE(x); }
static int pick(int n, ...) { va_list ap; va_start(ap, n); n = va_arg(ap, int); va_end(ap); return n; }
int variadic_value(int v) { LIVE(pick(0, v) == 4); }
int computed(int i) { static void *const to[] = {&&a, &&b}; int x = 0; goto *to[i & 1]; a: x = 1; b: LIVE(x); }
int irreducible(int c, unsigned n)
{
    unsigned x = 0;
    if (c)
        goto middle;
    while (x < n) {
        x += 2;
    middle:
        x += 1;
    }
    LIVE(x == 7);
}
int duff(unsigned n)
{
    unsigned rounds = n / 2 % 8, x = 0;
    switch (n % 2) {
        do {
    default: x++;
    case 1: x++;
        } while (rounds--);
    }
    LIVE(x == 5);
}
static int frames(int n, int *outer)
{
    int own = 0;
    if (outer)
        *outer = 1;
    if (n > 0)
        frames(n - 1, &own);
    LIVE(own);
}
int recursive(int n) { return frames(n, 0); }
static int older(int n, int *outer)
{
    int own = n;
    if (n)
        return older(0, &own);
    LIVE(outer && *outer != own); // may-be-proved: *outer != own is false
}
int two_frames(int n) { return older(n, 0); }
static int odd(unsigned n);
static int even(unsigned n) { return n ? odd(n - 1) : 0; }
static int odd(unsigned n) { return n ? 2 + even(n - 1) : 1; }
int mutual(unsigned n) { LIVE(even(n & 63) == 21); }
int remembers(void) { static unsigned calls; LIVE(++calls == 1000); }
static int cleaned;
static void clean(int *v) { cleaned = *v; }
int cleans(int v) { cleaned = 0; { __attribute__((cleanup(clean))) int x = v; } LIVE(cleaned); }
static int compared;
static int compare(const void *a, const void *b) { compared = 1; return *(const int *)a - *(const int *)b; }
int sorts(int v) { int a[2] = {5, v}; compared = 0; qsort(a, 2, sizeof *a, compare); LIVE(compared && a[0] == 1); }
static int old_style();
int calls_old_style(int v) { return old_style(v, 1.0f); }
static int old_style(c, f) char c; float f; { LIVE(c == -1 && f == 1); } // may-be-proved: f == 1 is false
static int *slot;
static void through_slot(int v) { *slot = v; }
int by_static_pointer(int v) { int x = 0; slot = &x; through_slot(v); LIVE(x); }
static int scale(int x) { LIVE(x == 2); }
int contexts(void) { return scale(1) + scale(2); }
int previous(unsigned n)
{
    int a = 0, b = 0, c = 0;
    while (n--)
        c = b, b = a, a = 1;
    LIVE(c);
}
int swapped(unsigned n)
{
    int a = 0, b = 1, t;
    while (n--)
        t = a, a = b, b = t;
    LIVE(a > b);
}
int blocks(int v)
{
    int *first = 0, *last = 0;
    for (int i = 0; i < 2; i++) {
        first = last;
        last = __builtin_alloca(sizeof(int));
        *last = i ? 0 : v;
    }
    LIVE(*first);
}
int heap(int v)
{
    int *cells[2];
    for (int i = 0; i < 2; i++) {
        cells[i] = malloc(sizeof(int));
        *cells[i] = i ? 0 : v;
    }
    LIVE(*cells[0]);
}
static int first_step, second_step;
void step(void) { second_step = first_step; first_step = 1; }
int stepped(void) { LIVE(second_step); }

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    for (int i = 1; i < 1000; i++) remembers(), step();
    assert(variadic(1) && variadic_value(4) && computed(0) && irreducible(1, 7) && duff(5));
    assert(recursive(1) && two_frames(1) && mutual(21) && remembers() && cleans(1) && sorts(1));
    assert(calls_old_style(255) && by_static_pointer(1) && contexts() && previous(3) && swapped(1));
    assert(blocks(1) && heap(1) && stepped());
    return 0;
}
#endif
