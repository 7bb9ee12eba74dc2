/* <stdlib.h> and <inttypes.h>: absolute values and division. */
#include "primitives.h"

#define ABS(name, Type)                                                                            \
    Type name(Type value) { return value < 0 ? -(unsigned Type)value : (unsigned Type)value; }

ABS(abs, int)
ABS(labs, long)
ABS(llabs, long long)
ABS(imaxabs, long long)

typedef struct {
    int quotient, remainder;
} IntDivision;

typedef struct {
    long quotient, remainder;
} LongDivision;

typedef struct {
    long long quotient, remainder;
} LongestDivision;

#define DIV(name, Result, Type, most)                                                              \
    Result name(Type dividend, Type divisor)                                                       \
    {                                                                                              \
        if (divisor == 0 || (divisor == -1 && dividend < -most))                                   \
            __chaski_unsupported("a call to div, ldiv or lldiv whose quotient is undefined");      \
        return (Result){dividend / divisor, dividend % divisor};                                   \
    }

DIV(div, IntDivision, int, INT_MAX)
DIV(ldiv, LongDivision, long, LONG_MAX)
DIV(lldiv, LongestDivision, long long, __LONG_LONG_MAX__)
DIV(imaxdiv, LongestDivision, long long, __LONG_LONG_MAX__)
