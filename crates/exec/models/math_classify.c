/* What the classification macros of <math.h> call. They compare, so the solver can follow them. */

enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };

#define INFINITE_SIGN(x) (((x) == __builtin_inff()) - ((x) == -__builtin_inff()))

#define FPCLASSIFY(name, Type, least_normal)                                                       \
    int name(Type x)                                                                               \
    {                                                                                              \
        if (x != x)                                                                                \
            return FP_NAN;                                                                         \
        if (INFINITE_SIGN(x))                                                                      \
            return FP_INFINITE;                                                                    \
        if (x == 0)                                                                                \
            return FP_ZERO;                                                                        \
        return x > -least_normal && x < least_normal ? FP_SUBNORMAL : FP_NORMAL;                   \
    }

FPCLASSIFY(__fpclassifyf, float, __FLT_MIN__)
FPCLASSIFY(__fpclassify, double, __DBL_MIN__)
FPCLASSIFY(__fpclassifyl, long double, __LDBL_MIN__)

#define ISNAN(name, Type) int name(Type x) { return x != x; }

ISNAN(isnanf, float)
ISNAN(isnan, double)
ISNAN(isnanl, long double)
ISNAN(__isnanf, float)
ISNAN(__isnan, double)
ISNAN(__isnanl, long double)

#define ISINF(name, Type) int name(Type x) { return INFINITE_SIGN(x); }

ISINF(isinff, float)
ISINF(isinf, double)
ISINF(isinfl, long double)
ISINF(__isinff, float)
ISINF(__isinf, double)
ISINF(__isinfl, long double)

#define FINITE(name, Type)                                                                         \
    int name(Type x) { return (x > -__builtin_inff()) & (x < __builtin_inff()); }

FINITE(finitef, float)
FINITE(finite, double)
FINITE(finitel, long double)
FINITE(__finitef, float)
FINITE(__finite, double)
FINITE(__finitel, long double)

#define SIGNBIT(name, Type) int name(Type x) { return __builtin_signbit(x) != 0; }

SIGNBIT(__signbitf, float)
SIGNBIT(__signbit, double)
SIGNBIT(__signbitl, long double)
