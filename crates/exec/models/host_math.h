/* The host's functions that models build on. Each `suffix` is `f`, `l` or nothing. */

#define HOST(function, suffix) __chaski_##function##suffix

#define DECLARE_HOST_MATH(Type, suffix)                                                            \
    Type HOST(fabs, suffix)(Type), HOST(trunc, suffix)(Type), HOST(round, suffix)(Type),           \
        HOST(sin, suffix)(Type), HOST(cos, suffix)(Type), HOST(lgamma, suffix)(Type),              \
        HOST(copysign, suffix)(Type, Type), HOST(fmod, suffix)(Type, Type),                        \
        HOST(remainder, suffix)(Type, Type), HOST(hypot, suffix)(Type, Type),                      \
        HOST(atan2, suffix)(Type, Type), HOST(scalbn, suffix)(Type, int),                          \
        HOST(real_quotient, suffix)(Type, Type, Type, Type),                                       \
        HOST(imaginary_quotient, suffix)(Type, Type, Type, Type);                                  \
    int HOST(ilogb, suffix)(Type)

extern DECLARE_HOST_MATH(float, f);
extern DECLARE_HOST_MATH(double, );
extern DECLARE_HOST_MATH(long double, l);

#define IS_NAN(x) ((x) != (x))
#define IS_INFINITE(x) (((x) == __builtin_inff()) | ((x) == -__builtin_inff()))
#define IS_FINITE(x) (((x) > -__builtin_inff()) & ((x) < __builtin_inff()))
