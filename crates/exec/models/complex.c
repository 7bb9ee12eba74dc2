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

/* C requires an infinite operand to give an infinite product, where the plain formula gives only
   NaN. To find its direction, an infinite number is shrunk so that its infinite parts are 1 and
   the others 0; in a finite one, NaN counts as 0. */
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

/* (a + bi) / (c + di). Runtimes scale it in their own ways, so the host's gives the result. */
#define DIVIDE(name, Type, suffix)                                                                 \
    _Complex Type name(Type a, Type b, Type c, Type d)                                             \
    {                                                                                              \
        return COMPLEX(Type, HOST(real_quotient, suffix)(a, b, c, d),                              \
                       HOST(imaginary_quotient, suffix)(a, b, c, d));                              \
    }

DIVIDE(__divsc3, float, f)
DIVIDE(__divdc3, double, )
DIVIDE(__divxc3, long double, l)
