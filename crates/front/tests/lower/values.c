/* Each function folds to the value that its operation gives natively. */
typedef unsigned char bytes __attribute__((vector_size(4)));
typedef signed char chars __attribute__((vector_size(4)));

// module lacks: unsupported

// rotate has: return 878082066
int rotate(void) { unsigned x = 0x12345678; return __builtin_rotateleft32(x, 40); }

// rotate_by_nothing has: return 7
int rotate_by_nothing(void) { unsigned x = 7; return __builtin_rotateright32(x, 32); }

// swapped has: return 2018915346
int swapped(void) { unsigned x = 0x12345678; return __builtin_bswap32(x); }

// wide has: return 3
int wide(void) { unsigned __int128 x = 3; return (x << 100) >> 100; }

// odd has: return -1
int odd(void) { _BitInt(5) x = -1; return x; }

// very_wide has: return -2
long very_wide(void) { long x = -8; return ((_BitInt(200))x ^ 1) >> 2; }

// shuffled has: return 7
int shuffled(void) {
    unsigned first = 0x04030201, second = 0x08070605, lane = 1;
    return __builtin_shufflevector((bytes)first, (bytes)second, 3, 6, 0, 0)[lane];
}

// compared has: return 65280
int compared(void) { unsigned a = 0x04030201, b = 0x01010901; return (int)((bytes)a < (bytes)b); }

// saturated has: return 229503
int saturated(void) {
    int a = 0x00019064, b = 0x00029064;
    return (int)__builtin_elementwise_add_sat((chars)a, (chars)b);
}

// sign has: return -2.5
double sign(void) { double x = -2.5; return __builtin_copysign(__builtin_fabs(x), -(-x)); }

// classes has: return 45
int classes(void) {
    long double infinite = __builtin_infl(), tiny = __LDBL_DENORM_MIN__;
    float nan = __builtin_nansf("");
    double zero = -0.0;
    return __builtin_isinf(infinite) | __builtin_isnormal(tiny) << 1 | __builtin_isnan(nan) << 2 |
           __builtin_isfinite(tiny) << 3 | __builtin_isfpclass(zero, 0x40) << 4 |
           __builtin_isfpclass(zero, 0x20) << 5;
}

// quad has: return 1.5
double quad(void) { __float128 x = 0.75Q; _Float16 two = 2; return x * two; }

// tied has: return 9
int tied(void) { int in = 9, out; __asm__("" : "=r"(out) : "0"(in) : "memory"); return out; }

// not_constant has: return 0
int not_constant(int x) { return __builtin_constant_p(x); }
