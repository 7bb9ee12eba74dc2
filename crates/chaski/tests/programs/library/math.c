#include <errno.h>
#include <math.h>
#include <stdio.h>

int main(void)
{
    const double values[] = {0, -0.0, 0.5, -2.5, 7, 1e-310, 1e300, INFINITY};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        double x = values[i], whole;
        int exponent;
        printf("%a %a %a %a %a %a\n", floor(x), ceil(x), round(x), rint(x), trunc(x), fabs(x));
        printf("%a %a %a %a %La\n", atan2(x, 3), cbrt(x), tanhf(x), hypot(x, 1), expl(-fabs(x)));
        printf("%a %a %a %a\n", fmin(x, NAN), fmax(x, 1), copysign(2, x), fma(x, 0.1, 1));
        printf("%d %d %d %d\n", fpclassify(x), !!signbit(x), isfinite(x), isinf(x));
        printf("%a %a ", frexp(x, &exponent), modf(x, &whole));
        printf("%d %a %a\n", exponent, whole, ldexp(x, -3));
        errno = 0;
        printf("%d ", isnan(sqrt(x)));
        printf("%d ", errno);
        errno = 0;
        printf("%a ", pow(x, -2));
        printf("%d\n", errno);
    }
}
