/* math.h and complex.h, in each of the three types. */
#include "harness.h"

#include <complex.h>
#include <math.h>

/* The sign and payload of a computed NaN are not specified. */
static void note_float(const char *what, long double value)
{
    note("%s = %La", what, value == value ? value : NAN);
}

#define NOTE_FLOAT(expression) note_float(#expression, expression)
#define NOTE_COMPLEX(expression) \
    ({ __auto_type z = expression; note_float(#expression, __real__ z), NOTE_FLOAT(__imag__ z); })

#define NOTE_ERRNO(call) (LIB_ERRNO = 0, note_float(#call, call), NOTE(LIB_ERRNO))

#define SCENARIO(name, Type, suffix, multiply, divide, power)                                      \
    _Complex Type multiply(Type, Type, Type, Type), divide(Type, Type, Type, Type);                \
    Type real_quotient##suffix(Type a, Type b, Type c, Type d) { return divide(a, b, c, d); }      \
    Type imaginary_quotient##suffix(Type a, Type b, Type c, Type d)                                \
    {                                                                                              \
        return __imag__ divide(a, b, c, d);                                                        \
    }                                                                                              \
    Type power(Type, int);                                                                         \
    static void name(void)                                                                         \
    {                                                                                              \
        Type a = random_float(), b = random_float(), c = random_float(), d = random_float(), x, y; \
        _Complex Type number = __builtin_complex(a, b);                                            \
        int whole = 99;                                                                            \
        NOTE_FLOAT(a), NOTE_FLOAT(b), NOTE_FLOAT(c), NOTE_FLOAT(d);                                \
        NOTE(LIB(__fpclassify##suffix)(a));                                                        \
        NOTE(LIB(__isinf##suffix)(a));                                                             \
        NOTE(!LIB(__isnan##suffix)(a));                                                            \
        NOTE(!LIB(__finite##suffix)(a));                                                           \
        NOTE(!LIB(__signbit##suffix)(a));                                                          \
        NOTE_FLOAT(LIB(frexp##suffix)(a, &whole)), NOTE(whole);                                    \
        NOTE_FLOAT(LIB(modf##suffix)(a, &x)), NOTE_FLOAT(x);                                       \
        NOTE_FLOAT(LIB(remquo##suffix)(a, b, &whole)), NOTE(whole);                                \
        NOTE_FLOAT(LIB(lgamma##suffix##_r)(a, &whole)), NOTE(whole);                               \
        LIB(sincos##suffix)(a, &x, &y), NOTE_FLOAT((float)x), NOTE_FLOAT((float)y);                \
        x = LIB(nan##suffix)(WORD("", "0x12", "7", "no such")), note_bytes(&x, 4);                 \
        NOTE_FLOAT(LIB(power)(a, (int)below(20) - 10));                                            \
        NOTE_FLOAT(LIB(creal##suffix)(number)), NOTE_FLOAT(LIB(cimag##suffix)(number));            \
        NOTE_FLOAT(LIB(cabs##suffix)(number)), NOTE_FLOAT(LIB(carg##suffix)(number));              \
        NOTE_COMPLEX(LIB(conj##suffix)(number)), NOTE_COMPLEX(LIB(cproj##suffix)(number));         \
        int n = random_integer();                                                                  \
        NOTE_ERRNO(LIB(acos##suffix)(a)), NOTE_ERRNO(LIB(acosh##suffix)(a));                       \
        NOTE_ERRNO(LIB(asin##suffix)(a)), NOTE_ERRNO(LIB(atanh##suffix)(a));                       \
        NOTE_ERRNO(LIB(cos##suffix)(a)), NOTE_ERRNO(LIB(cosh##suffix)(a));                         \
        NOTE_ERRNO(LIB(exp##suffix)(a)), NOTE_ERRNO(LIB(exp2##suffix)(a));                         \
        NOTE_ERRNO(LIB(expm1##suffix)(a)), NOTE_ERRNO(LIB(log##suffix)(a));                        \
        NOTE_ERRNO(LIB(log10##suffix)(a)), NOTE_ERRNO(LIB(log1p##suffix)(a));                      \
        NOTE_ERRNO(LIB(log2##suffix)(a)), NOTE_ERRNO(LIB(sin##suffix)(a));                         \
        NOTE_ERRNO(LIB(sinh##suffix)(a)), NOTE_ERRNO(LIB(sqrt##suffix)(a));                        \
        NOTE_ERRNO(LIB(tan##suffix)(a)), NOTE_ERRNO(LIB(fmod##suffix)(a, b));                      \
        NOTE_ERRNO(LIB(hypot##suffix)(a, b)), NOTE_ERRNO(LIB(pow##suffix)(a, b));                  \
        NOTE_ERRNO(LIB(remainder##suffix)(a, b)), NOTE_ERRNO(LIB(ldexp##suffix)(a, n));            \
        NOTE_ERRNO(LIB(scalbn##suffix)(a, n));                                                     \
        NOTE_COMPLEX(LIB(multiply)(a, b, c, d));                                                   \
        NOTE_COMPLEX(LIB(divide)(a, b, c, d));                                                     \
    }

SCENARIO(in_float, float, f, __mulsc3, __divsc3, __powisf2)
SCENARIO(in_double, double, , __muldc3, __divdc3, __powidf2)
SCENARIO(in_long_double, long double, l, __mulxc3, __divxc3, __powixf2)

int main(void)
{
    compare(in_float, 4000);
    compare(in_double, 4000);
    compare(in_long_double, 4000);
}
