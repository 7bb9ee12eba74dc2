// gen: --engines fuzz
// expect: all covered
#include <math.h>

int band(double x)
{
    double y = exp(x / 50.0) + cbrt(x);
    return y > 1234.5 && y < 1234.6 ? 1 : 0;
}
