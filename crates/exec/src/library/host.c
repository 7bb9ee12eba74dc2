/* Calls into the host's C library for host.rs, since Rust has no `long double`. Every value
   travels as its bits, in the low bytes of a 16-byte slot. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <gnu/lib-names.h>
#endif

typedef union {
    float f32;
    double f64;
    long double f80;
    int i32;
    long i64;
    unsigned char bytes[16];
} Slot;

/* As `Shape` in host.rs. */
enum Shape {
    UNARY, BINARY, TERNARY, WITH_INT, WITH_LONG, WITH_LONG_DOUBLE, ORDER, TO_INT, TO_LONG,
    REAL_PART, IMAGINARY_PART
};

/* Found at run time, because the linker would prefer the Rust runtime's own `cbrt`, `fmin` and
   others, whose results differ from those of a C program. */
void *chaski_host_find(const char *name)
{
#ifdef __GLIBC__
    void *function = dlsym(dlopen(LIBM_SO, RTLD_LAZY), name);
    return function ? function : dlsym(dlopen(LIBGCC_S_SO, RTLD_LAZY), name);
#else
    return dlsym(RTLD_DEFAULT, name);
#endif
}

#define COMPLEX(T, f) ((_Complex T(*)(T, T, T, T))function)(in[0].f, in[1].f, in[2].f, in[3].f)

#define CALL(T, f)                                                                                 \
    switch (shape) {                                                                               \
    case UNARY: out->f = ((T(*)(T))function)(in[0].f); break;                                      \
    case BINARY: out->f = ((T(*)(T, T))function)(in[0].f, in[1].f); break;                         \
    case TERNARY: out->f = ((T(*)(T, T, T))function)(in[0].f, in[1].f, in[2].f); break;            \
    case WITH_INT: out->f = ((T(*)(T, int))function)(in[0].f, in[1].i32); break;                   \
    case WITH_LONG: out->f = ((T(*)(T, long))function)(in[0].f, in[1].i64); break;                 \
    case WITH_LONG_DOUBLE: out->f = ((T(*)(T, long double))function)(in[0].f, in[1].f80); break;   \
    case ORDER: out->f = ((T(*)(int, T))function)(in[0].i32, in[1].f); break;                      \
    case TO_INT: out->i32 = ((int (*)(T))function)(in[0].f); break;                                \
    case TO_LONG: out->i64 = ((long (*)(T))function)(in[0].f); break;                              \
    case REAL_PART: out->f = __real__ COMPLEX(T, f); break;                                        \
    case IMAGINARY_PART: out->f = __imag__ COMPLEX(T, f); break;                                   \
    }

void chaski_host_call(void *function, enum Shape shape, int width, const Slot in[4], Slot *out)
{
    if (width == 32) {
        CALL(float, f32)
    } else if (width == 64) {
        CALL(double, f64)
    } else {
        CALL(long double, f80)
    }
}

int chaski_host_format(char *out, size_t capacity, const char *format, int width, const Slot *value)
{
    if (width == 64)
        return snprintf(out, capacity, format, value->f64);
    return snprintf(out, capacity, format, value->f80);
}

/* Returns whether the number is out of range. */
int chaski_host_parse(const char *text, int width, Slot *out)
{
    errno = 0;
    if (width == 32)
        out->f32 = strtof(text, NULL);
    else if (width == 64)
        out->f64 = strtod(text, NULL);
    else
        out->f80 = strtold(text, NULL);
    return errno == ERANGE;
}
