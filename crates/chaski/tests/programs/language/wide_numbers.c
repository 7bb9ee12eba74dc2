#include <complex.h>
#include <float.h>
#include <stdio.h>

static double complex square(double complex z) { return z * z; }
static float complex halve(float complex z) { return z / (2 + 0 * I); }

int main(void)
{
    volatile long double third = 1, huge = LDBL_MAX;
    third /= 3;
    printf("%La %a %a %Lg %d\n", third, (double)third, (float)third, huge * 2, third > 1.0 / 3);
    printf("%lu %La\n", (unsigned long)(third * 3e19L), (long double)~0UL);

    double complex z = square(1.5 + 2 * I) / (3 - I);
    float complex w = halve(conj(z));
    long double complex v = z * third;
    _Complex int gaussian = 3 + 4i;
    gaussian *= gaussian;
    printf("%a %a %a %a %La %d\n", creal(z), cimag(z), cimagf(w), cabs(z), creall(v),
           __imag__ gaussian);

    /* Near overflow and underflow, each way of scaling gives another quotient. */
    z = __builtin_complex(0x1p1023, 0x1p-1023) / square(__builtin_complex(0x1p338, 0x1p-1000));
    v = __builtin_complex(huge, huge) / __builtin_complex(huge, huge / 2);
    printf("%a %a %La %La\n", creal(z), cimag(z), creall(v), cimagl(v));

    volatile __int128 big = (__int128)-987654321987654321 * 1234567891234567;
    printf("%lx %ld %a\n", (long)(big >> 64), (long)(big % 1000003), (double)big);
    volatile unsigned _BitInt(37) odd = -1;
    volatile _Float16 half = 0.1;
    volatile __float128 quad = 0.1;
    printf("%lx %a %a\n", (long)(odd * odd - 2), (double)(half * half), (double)(quad / 7));
}
