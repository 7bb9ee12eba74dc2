/* The functions of <math.h> that set `errno`. They stand in front of the host's only in programs
   that look at it. */
#include "errno.c"
#include "host_math.h"

/* A NaN from numbers is a domain error. An infinity from finite numbers is a range error, and so
   is a zero that `underflows`. */
#define REPORT_ERROR(result, x, y, underflows)                                                     \
    if (IS_NAN(result) && !IS_NAN(x) && !IS_NAN(y))                                                \
        error_number = EDOM;                                                                       \
    else if ((IS_INFINITE(result) || (result == 0 && underflows)) && IS_FINITE(x) & IS_FINITE(y))  \
        error_number = ERANGE

#define UNARY(name, Type, underflows)                                                              \
    Type name(Type x)                                                                              \
    {                                                                                              \
        extern Type __chaski_##name(Type);                                                         \
        Type result = __chaski_##name(x);                                                          \
        REPORT_ERROR(result, x, x, underflows);                                                    \
        return result;                                                                             \
    }

#define BINARY(name, Type, Second, underflows)                                                     \
    Type name(Type x, Second y)                                                                    \
    {                                                                                              \
        extern Type __chaski_##name(Type, Second);                                                 \
        Type result = __chaski_##name(x, y);                                                       \
        REPORT_ERROR(result, x, y, underflows);                                                    \
        return result;                                                                             \
    }

UNARY(acosf, float, 0)
UNARY(acos, double, 0)
UNARY(acosl, long double, 0)
UNARY(acoshf, float, 0)
UNARY(acosh, double, 0)
UNARY(acoshl, long double, 0)
UNARY(asinf, float, 0)
UNARY(asin, double, 0)
UNARY(asinl, long double, 0)
UNARY(atanhf, float, 0)
UNARY(atanh, double, 0)
UNARY(atanhl, long double, 0)
UNARY(cosf, float, 0)
UNARY(cos, double, 0)
UNARY(cosl, long double, 0)
UNARY(coshf, float, 0)
UNARY(cosh, double, 0)
UNARY(coshl, long double, 0)
UNARY(expf, float, 1)
UNARY(exp, double, 1)
UNARY(expl, long double, 1)
UNARY(exp2f, float, 1)
UNARY(exp2, double, 1)
UNARY(exp2l, long double, 1)
UNARY(expm1f, float, 0)
UNARY(expm1, double, 0)
UNARY(expm1l, long double, 0)
UNARY(logf, float, 0)
UNARY(log, double, 0)
UNARY(logl, long double, 0)
UNARY(log10f, float, 0)
UNARY(log10, double, 0)
UNARY(log10l, long double, 0)
UNARY(log1pf, float, 0)
UNARY(log1p, double, 0)
UNARY(log1pl, long double, 0)
UNARY(log2f, float, 0)
UNARY(log2, double, 0)
UNARY(log2l, long double, 0)
UNARY(sinf, float, 0)
UNARY(sin, double, 0)
UNARY(sinl, long double, 0)
UNARY(sinhf, float, 0)
UNARY(sinh, double, 0)
UNARY(sinhl, long double, 0)
UNARY(sqrtf, float, 0)
UNARY(sqrt, double, 0)
UNARY(sqrtl, long double, 0)
UNARY(tanf, float, 0)
UNARY(tan, double, 0)
UNARY(tanl, long double, 0)

BINARY(fmodf, float, float, 0)
BINARY(fmod, double, double, 0)
BINARY(fmodl, long double, long double, 0)
BINARY(hypotf, float, float, 0)
BINARY(hypot, double, double, 0)
BINARY(hypotl, long double, long double, 0)
BINARY(ldexpf, float, int, x != 0)
BINARY(ldexp, double, int, x != 0)
BINARY(ldexpl, long double, int, x != 0)
BINARY(powf, float, float, x != 0)
BINARY(pow, double, double, x != 0)
BINARY(powl, long double, long double, x != 0)
BINARY(remainderf, float, float, 0)
BINARY(remainder, double, double, 0)
BINARY(remainderl, long double, long double, 0)
BINARY(scalbnf, float, int, x != 0)
BINARY(scalbn, double, int, x != 0)
BINARY(scalbnl, long double, int, x != 0)
