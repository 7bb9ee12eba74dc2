/* Memory that is written in one way and read in another. */
// prove: -c branch
// witness: -O0
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define LIVE(c) if (c) return 1; return 0

int punned(void) { union { float f; uint32_t u; } v = {.u = 0}; v.f = 1; LIVE(v.u == 0x3f800000); } // may-be-proved: is false
int by_bytes(unsigned char b) { uint32_t w = 0; ((unsigned char *)&w)[2] = b; LIVE(w == 0x70000); }
int by_halves(uint16_t h) { union { uint16_t h[2]; uint32_t w; } v = {.w = 0}; v.h[1] = h; LIVE(v.w == 0x10000); }
int copied(int x) { int a[2] = {0, 0}, b[2] = {0, x}; memcpy(a, b, sizeof a); LIVE(a[1] == 3); }
int copied_partly(unsigned n) { int a[2] = {0, 0}, b[2] = {1, 1}; memcpy(a, b, n & 7); LIVE(a[0] == 1 && a[1] == 0); }
int moved(int x) { int a[3] = {x, 0, 0}; memmove(a + 1, a, 8); LIVE(a[1] == 3); }
int filled(int c) { int a = 0; memset(&a, c, sizeof a); LIVE(a == -1); }
int copied_pointer(int v) { int x = 0, *p = &x, *q = 0; memcpy(&q, &p, sizeof p); *q = v; LIVE(x); }
int pointer_by_bytes(int v)
{
    int x = 0, *p = &x, *q;
    for (unsigned i = 0; i < sizeof p; i++)
        ((char *)&q)[i] = ((char *)&p)[i];
    *q = v;
    LIVE(x);
}
int through_integer(int v) { int x = 0; uintptr_t n = (uintptr_t)&x ^ 0x55; *(int *)(n ^ 0x55) = v; LIVE(x); }
int through_union(int v) { int x = 0; union { int *p; long n; } a = {&x}, b; b.n = a.n; *b.p = v; LIVE(x); }
int integer_offset(int v) { int a[2] = {0, 0}; *(int *)((uintptr_t)a + 4) = v; LIVE(a[1]); }
int aligned(void) { char a[32]; LIVE(((uintptr_t)(a + 1) & 1) == 1); } // may-be-proved: is false
struct outer { int first; struct inner { int n; } inner; };
static void set_first(struct inner *in, int v) { ((struct outer *)((char *)in - offsetof(struct outer, inner)))->first = v; }
int container(int v) { struct outer o = {0}; set_first(&o.inner, v); LIVE(o.first); }
int bit_fields(int x) { struct { int a : 3; unsigned b : 5; } s = {0, 0}; s.a = x; s.b = x; LIVE(s.a == -1 && s.b == 7); }
int any_index(unsigned i) { int a[4] = {0}; a[i & 3] = 1; LIVE(a[2] == 0 && a[3] == 1); }
int either(int c) { int a = 0, b = 0, *p = c ? &a : &b; *p = 1; LIVE(a == 0); }
struct big { long a[5]; int *p; };
static struct big change(struct big b, int v) { *b.p = v; b.a[0] = 9; return b; }
int by_value(int v) { int x = 0; struct big b = {{0}, &x}; change(b, v); LIVE(x); }
static struct holder { int *p; } hold(int *p) { return (struct holder){p}; }
int in_result(int v) { int x = 0; *hold(&x).p = v; LIVE(x); }
static int target, *const link = &target, table[4];
void set_link(int v) { int *const *volatile p = &link; **p = v; }
int linked(void) { LIVE(target); }
void set_table(unsigned i, char c) { ((char *)table)[i & 15] = c; }
int tabled(void) { LIVE(table[1] == 0x101); }
static struct pair { short a, b; } pair;
void set_pair(const struct pair *p) { pair = *p; }
int paired(void) { LIVE(pair.b == 2); }
int variable_length(unsigned n) { int a[(n & 3) + 1]; a[0] = 0; a[n & 3] = 1; LIVE(a[0]); }
int difference(unsigned i) { char a[8], *p = a + (i & 7); LIVE(p - a == 5 && p > a + 4); } // may-be-proved: p > a + 4 is false
int one_past(int *a, int *b) { LIVE(a + 1 == b); }

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    int two[2];
    set_link(1), set_table(4, 1), set_table(5, 1), set_pair(&(struct pair){1, 2});
    assert(punned() && by_bytes(7) && by_halves(1) && copied(3) && copied_partly(4) && moved(3));
    assert(filled(255) && copied_pointer(1) && pointer_by_bytes(1) && through_integer(1));
    assert(through_union(1) && integer_offset(1) && aligned() && container(1) && bit_fields(7));
    assert(any_index(3) && either(0) && by_value(1) && in_result(1) && linked() && tabled());
    assert(paired() && variable_length(0) && difference(5) && one_past(two, two + 1));
    return 0;
}
#endif
