/* The functions of <math.h> that take pointers. The host computes all the others. */
#include "host_math.h"
#include "text.h"

#define FREXP(name, Type, suffix)                                                                  \
    Type name(Type x, int *exponent)                                                               \
    {                                                                                              \
        *exponent = x != 0 && IS_FINITE(x) ? HOST(ilogb, suffix)(x) + 1 : 0;                       \
        return HOST(scalbn, suffix)(x, -*exponent);                                                \
    }

FREXP(frexpf, float, f)
FREXP(frexp, double, )
FREXP(frexpl, long double, l)

#define MODF(name, Type, suffix)                                                                   \
    Type name(Type x, Type *whole)                                                                 \
    {                                                                                              \
        *whole = HOST(trunc, suffix)(x);                                                           \
        return HOST(copysign, suffix)(IS_INFINITE(x) ? 0 : x - *whole, x);                         \
    }

MODF(modff, float, f)
MODF(modf, double, )
MODF(modfl, long double, l)

/* As in glibc, the quotient is that of `x` reduced modulo `8 * y`. */
#define REMQUO(name, Type, suffix)                                                                 \
    Type name(Type x, Type y, int *quotient)                                                       \
    {                                                                                              \
        Type rest = HOST(remainder, suffix)(x, y);                                                 \
        if (!IS_NAN(rest)) {                                                                       \
            Type reduced = HOST(fmod, suffix)(x, 8 * y);                                           \
            *quotient = HOST(round, suffix)(reduced / y - rest / y);                               \
        }                                                                                          \
        return rest;                                                                               \
    }

REMQUO(remquof, float, f)
REMQUO(remquo, double, )
REMQUO(remquol, long double, l)

#define SINCOS(name, Type, suffix)                                                                 \
    void name(Type x, Type *sine, Type *cosine)                                                    \
    {                                                                                              \
        *sine = HOST(sin, suffix)(x);                                                              \
        *cosine = HOST(cos, suffix)(x);                                                            \
    }

SINCOS(sincosf, float, f)
SINCOS(sincos, double, )
SINCOS(sincosl, long double, l)

/* The gamma function is negative at -0, between -1 and 0, between -3 and -2, and so on. */
#define LGAMMA_R(name, Type, suffix)                                                               \
    Type name(Type x, int *sign)                                                                   \
    {                                                                                              \
        Type phase = HOST(fmod, suffix)(x, 2);                                                     \
        *sign = (x == 0 ? __builtin_signbit(x) : phase < 0 && phase > -1) ? -1 : 1;                \
        return HOST(lgamma, suffix)(x);                                                            \
    }

LGAMMA_R(lgammaf_r, float, f)
LGAMMA_R(lgamma_r, double, )
LGAMMA_R(lgammal_r, long double, l)

#define NAN_WITH(name, Type, parse)                                                                \
    Type name(const char *payload)                                                                 \
    {                                                                                              \
        size_t length = text_length(payload);                                                      \
        char text[length + 5];                                                                     \
        __builtin_memcpy(text, "nan(", 4);                                                         \
        __builtin_memcpy(text + 4, payload, length);                                               \
        text[length + 4] = ')';                                                                    \
        return parse(text, length + 5, &(int){0});                                                 \
    }

NAN_WITH(nanf, float, __chaski_parse_float)
NAN_WITH(nan, double, __chaski_parse_double)
NAN_WITH(nanl, long double, __chaski_parse_long_double)

/* What `__builtin_powi` calls: powers by repeated squaring. */
#define POWI(name, Type)                                                                           \
    Type name(Type x, int exponent)                                                                \
    {                                                                                              \
        Type power = 1;                                                                            \
        unsigned bits = exponent < 0 ? -(unsigned)exponent : (unsigned)exponent;                   \
        for (; bits; bits >>= 1, x *= x)                                                           \
            if (bits & 1)                                                                          \
                power *= x;                                                                        \
        return exponent < 0 ? 1 / power : power;                                                   \
    }

POWI(__powisf2, float)
POWI(__powidf2, double)
POWI(__powixf2, long double)
