/* Statics that change in ways that their assignments do not show. */
// prove: -c branch
// witness: -O0
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define LIVE(c) if (c) return 1; return 0

static int scanned;
void scan(const char *text) { sscanf(text, "%d", &scanned); }
int was_scanned(void) { LIVE(scanned == 4); }
static int listed;
int *const list[] = {&listed};
int was_listed(void) { LIVE(listed); }
static int deep, *middle = &deep, **top = &middle;
int ***top_address(void) { return &top; }
int was_deep(void) { LIVE(deep); }
static int numbered;
uintptr_t number(void) { return (uintptr_t)&numbered + 1; }
int was_numbered(void) { LIVE(numbered); }
static int initialised;
const uintptr_t initial = (uintptr_t)&initialised;
int was_initialised(void) { LIVE(initialised); }
static int given;
void give(int **out) { *out = &given; }
int was_given(void) { LIVE(given); }
static int in_copy;
void give_copy(void *out) { int *p = &in_copy; memcpy(out, &p, sizeof p); }
int was_in_copy(void) { LIVE(in_copy); }
static struct { int a, b; } fields;
int *second_field(void) { return &fields.b; }
int first_field(void) { LIVE(fields.a); }
static int wiped = 5;
void wipe(void) { memset(&wiped, 0, sizeof wiped); }
int was_wiped(void) { LIVE(!wiped); }
static int left, right;
void set_either(int c) { *(c ? &left : &right) = 1; }
int was_right(void) { LIVE(right); }
static int pointed, *pointer;
void aim(void) { pointer = &pointed; }
void shoot(void) { if (pointer) *pointer = 1; }
int was_shot(void) { LIVE(pointed); }
static unsigned char small;
void count(void) { small -= 2; }
int has_wrapped(void) { LIVE(small == 252); }
static union { int i; char c[4]; float f; } both;
void set_float(void) { both.f = -1; }
int as_integer(void) { LIVE(both.i < 0 && both.c[2]); }
static struct { unsigned a : 4, b : 4; } bits;
void set_bits(unsigned v) { bits.b = v; }
int has_bits(void) { LIVE(bits.b == 9); }
static _Thread_local int per_thread;
void set_per_thread(void) { per_thread = 1; }
int was_per_thread(void) { LIVE(per_thread); }
static int early;
static void set_early(void) { early = 1; }
static void (*hook)(void);
void install(void) { hook = set_early; }
int runs_hook(void) { early = 0; if (hook) hook(); LIVE(early); }
static int rows[3][2] = {{0, 0}, {0, 0}, {0, 7}};
int last_row(unsigned i) { LIVE(rows[i % 3][i & 1] == 7); }
static const char *const names[] = {"a", "bc"};
int letter(unsigned i) { LIVE(names[i & 1][1] == 'c'); }
static const unsigned short halves[] = {0x100, 0x302};
int straddles(unsigned i) { unsigned short h; memcpy(&h, (const char *)halves + (i & 1), 2); LIVE(h == 0x201); }
static int through_argument;
static void set_through(int *p, int v) { *p = v; }
void set_indirectly(int v) { int own; set_through(&own, 0); set_through(&through_argument, v); }
int was_set_through(void) { LIVE(through_argument); }
static int chosen;
static int *choose(void) { return &chosen; }
int by_result(int v) { chosen = 0; *choose() = v; LIVE(chosen); }
static int descended;
static void descend(int n) { if (n) descend(n - 1); else descended = 1; }
int by_recursion(int n) { descended = 0; descend(n); LIVE(descended == 1); } // may-be-proved: is false

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    int *p;
    scan("4"), *list[0] = 1, ***top_address() = 1, *(int *)(number() - 1) = 1, *(int *)initial = 1;
    give(&p), *p = 1, give_copy(&p), *p = 1, *(int *)((char *)second_field() - 4) = 1;
    wipe(), set_either(0), aim(), shoot(), count(), count(), set_float(), set_bits(9);
    set_per_thread(), install(), set_indirectly(1);
    assert(was_scanned() && was_listed() && was_deep() && was_numbered() && was_initialised());
    assert(was_given() && was_in_copy() && first_field() && was_wiped() && was_right() && was_shot());
    assert(has_wrapped() && as_integer() && has_bits() && was_per_thread() && runs_hook());
    assert(last_row(5) && letter(1) && straddles(1) && was_set_through() && by_result(1) && by_recursion(3));
    return 0;
}
#endif
