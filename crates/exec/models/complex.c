/* The basics of <complex.h>, and the helpers that clang calls for complex `*` and `/`. */
#include "host_math.h"

#define COMPLEX(Type, real, imaginary) __builtin_complex((Type)(real), (Type)(imaginary))

#define PART(name, Type, part) Type name(_Complex Type z) { return part z; }

PART(crealf, float, __real__)
PART(creal, double, __real__)
PART(creall, long double, __real__)
PART(cimagf, float, __imag__)
PART(cimag, double, __imag__)
PART(cimagl, long double, __imag__)

#define CONJ(name, Type)                                                                           \
    _Complex Type name(_Complex Type z) { return COMPLEX(Type, __real__ z, -__imag__ z); }

CONJ(conjf, float)
CONJ(conj, double)
CONJ(conjl, long double)

#define CABS(name, Type, suffix)                                                                   \
    Type name(_Complex Type z) { return HOST(hypot, suffix)(__real__ z, __imag__ z); }

CABS(cabsf, float, f)
CABS(cabs, double, )
CABS(cabsl, long double, l)

#define CARG(name, Type, suffix)                                                                   \
    Type name(_Complex Type z) { return HOST(atan2, suffix)(__imag__ z, __real__ z); }

CARG(cargf, float, f)
CARG(carg, double, )
CARG(cargl, long double, l)

#define CPROJ(name, Type, suffix)                                                                  \
    _Complex Type name(_Complex Type z)                                                            \
    {                                                                                              \
        if (IS_INFINITE(__real__ z) | IS_INFINITE(__imag__ z))                                     \
            return COMPLEX(Type, __builtin_inff(), HOST(copysign, suffix)(0, __imag__ z));         \
        return z;                                                                                  \
    }

CPROJ(cprojf, float, f)
CPROJ(cproj, double, )
CPROJ(cprojl, long double, l)

/* C requires an infinite operand to give an infinite product or quotient, or a zero one, where
   the plain formulas give only NaN. To find its direction, an infinite number is shrunk so that
   its infinite parts are 1 and the others 0; in a finite one, NaN counts as 0. */
#define DIRECTION(x, is_of_infinite, suffix)                                                       \
    ((is_of_infinite) || IS_NAN(x) ? HOST(copysign, suffix)(IS_INFINITE(x), x) : (x))

/* (a + bi) * (c + di) */
#define MULTIPLY(name, Type, suffix)                                                               \
    _Complex Type name(Type a, Type b, Type c, Type d)                                             \
    {                                                                                              \
        Type ac = a * c, bd = b * d, ad = a * d, bc = b * c;                                       \
        Type real = ac - bd, imaginary = ad + bc;                                                  \
        if (!IS_NAN(real) || !IS_NAN(imaginary))                                                   \
            return COMPLEX(Type, real, imaginary);                                                 \
        int left = IS_INFINITE(a) | IS_INFINITE(b), right = IS_INFINITE(c) | IS_INFINITE(d);       \
        int overflowed = IS_INFINITE(ac) | IS_INFINITE(bd) | IS_INFINITE(ad) | IS_INFINITE(bc);    \
        if (!(left | right | overflowed))                                                          \
            return COMPLEX(Type, real, imaginary);                                                 \
        a = DIRECTION(a, left, suffix), b = DIRECTION(b, left, suffix);                            \
        c = DIRECTION(c, right, suffix), d = DIRECTION(d, right, suffix);                          \
        Type infinity = __builtin_inff();                                                          \
        return COMPLEX(Type, infinity * (a * c - b * d), infinity * (a * d + b * c));              \
    }

MULTIPLY(__mulsc3, float, f)
MULTIPLY(__muldc3, double, )
MULTIPLY(__mulxc3, long double, l)

/* The quotient (a + bi) / (c + di), given what a formula made of it. */
#define SETTLE_QUOTIENT(name, Type, suffix)                                                        \
    _Complex Type name(Type a, Type b, Type c, Type d, Type real, Type imaginary)                  \
    {                                                                                              \
        if (!IS_NAN(real) || !IS_NAN(imaginary))                                                   \
            return COMPLEX(Type, real, imaginary);                                                 \
        Type scale = __builtin_inff();                                                             \
        if (c == 0 && d == 0) {                                                                    \
            scale = HOST(copysign, suffix)(scale, c);                                              \
            return COMPLEX(Type, scale * a, scale * b);                                            \
        }                                                                                          \
        if ((IS_INFINITE(a) | IS_INFINITE(b)) & IS_FINITE(c) & IS_FINITE(d)) {                     \
            a = DIRECTION(a, 1, suffix), b = DIRECTION(b, 1, suffix);                              \
        } else if ((IS_INFINITE(c) | IS_INFINITE(d)) & IS_FINITE(a) & IS_FINITE(b)) {              \
            c = DIRECTION(c, 1, suffix), d = DIRECTION(d, 1, suffix);                              \
            scale = 0;                                                                             \
        } else {                                                                                   \
            return COMPLEX(Type, real, imaginary);                                                 \
        }                                                                                          \
        return COMPLEX(Type, scale * (a * c + b * d), scale * (b * c - a * d));                    \
    }

static SETTLE_QUOTIENT(settle_float_quotient, float, f)
static SETTLE_QUOTIENT(settle_double_quotient, double, )
static SETTLE_QUOTIENT(settle_long_double_quotient, long double, l)

/* The plain formula cannot overflow in the wider type. */
_Complex float __divsc3(float a, float b, float c, float d)
{
    double norm = (double)c * c + (double)d * d;
    double real = ((double)a * c + (double)b * d) / norm;
    double imaginary = ((double)b * c - (double)a * d) / norm;
    return settle_float_quotient(a, b, c, d, real, imaginary);
}

/* Smith's method, which divides through by the larger part of the divisor. */
#define DIVIDE(name, Type, suffix, settle)                                                         \
    _Complex Type name(Type a, Type b, Type c, Type d)                                             \
    {                                                                                              \
        if (HOST(fabs, suffix)(c) < HOST(fabs, suffix)(d)) {                                       \
            Type ratio = c / d, norm = c * ratio + d;                                              \
            return settle(a, b, c, d, (a * ratio + b) / norm, (b * ratio - a) / norm);             \
        }                                                                                          \
        Type ratio = d / c, norm = d * ratio + c;                                                  \
        return settle(a, b, c, d, (b * ratio + a) / norm, (b - a * ratio) / norm);                 \
    }

DIVIDE(__divdc3, double, , settle_double_quotient)
DIVIDE(__divxc3, long double, l, settle_long_double_quotient)
