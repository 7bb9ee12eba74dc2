/* Arithmetic that does not behave as it does on paper. */
// prove: -c branch
// witness: -O0
#include <limits.h>
#include <math.h>
#define LIVE(c) if (c) return 1; return 0

int not_itself(double x) { LIVE(x != x); }
int unordered(double x) { LIVE(!(x < 1) && !(x >= 1)); }
int absorbed(float x) { LIVE(x + 1 == x); }
int infinite(double x) { LIVE(x == x && x - x != 0); }
int zero_product(double x) { LIVE(x * 0 != 0); }
int negative_zero(double x) { LIVE(x == 0 && 1 / x < 0); }
int underflows(double x) { LIVE(x > 0 && x * x == 0); }
int rounds(int n) { LIVE(n < 16777220 && (float)n >= 16777220.0f); }
int truncates(double x) { LIVE(x < 0 && x > -1 && (unsigned)x == 0); } // may-be-proved: == 0 is false
int narrows(double x) { LIVE(x < 1 && (float)x == 1); }
int extended(long double x) { LIVE(x > 1 && (double)x == 1); }
int wraps(unsigned x) { LIVE(x + 1 < x); }
int borrows(unsigned a, unsigned b) { LIVE(a < b && a - b > b); }
int product(unsigned x) { LIVE(x * 3 == 1); }
int not_a_multiple(unsigned x) { LIVE(x * 6 % 3 == 2); }
int narrow(int x) { LIVE(x > 0 && (signed char)x < 0); }
int mixed(int x) { LIVE(x < 0 && x > 5u); } // may-be-proved: x > 5u is false
int negative_rest(int x) { LIVE(x % 4 == -3); }
int towards_zero(int x) { LIVE(x < 0 && x / 4 == 0); }
int shifts_sign(int x) { LIVE(x >> 31 == -1); }
int shifts_out(unsigned x) { LIVE(x && x << 4 == 0); }
int wide(unsigned long x) { LIVE((unsigned __int128)x * x >> 64 == 1); }
int counts_round(unsigned n) { unsigned char c = 1; while (n--) c += 3; LIVE(c == 0); }
int offset_wraps(unsigned a) { unsigned b = a + 10; LIVE(b < 5 && a > b); } // may-be-proved: a > b is false
int overflow_builtin(int x) { int r; LIVE(__builtin_add_overflow(x, 1, &r) && r == INT_MIN); } // may-be-proved: r == INT_MIN is false

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(not_itself(NAN) && unordered(NAN) && absorbed(1e10f) && infinite(INFINITY));
    assert(zero_product(INFINITY) && negative_zero(-0.0) && underflows(1e-200) && rounds(16777219));
    assert(truncates(-0.5) && narrows(1 - 1e-12) && extended(1 + 1e-18L) && wraps(UINT_MAX));
    assert(borrows(1, 2) && product(0xaaaaaaab) && not_a_multiple(0x2aaaaaab) && narrow(200) && mixed(-1));
    assert(negative_rest(-3) && towards_zero(-1) && shifts_sign(-1) && shifts_out(1u << 30));
    assert(wide(1ul << 32) && counts_round(85) && offset_wraps(-8) && overflow_builtin(INT_MAX));
    return 0;
}
#endif
