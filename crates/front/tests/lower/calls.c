// flags: -std=gnu17 -fno-math-errno -fno-builtin-memcpy
#include <stdarg.h>
struct pair { long a, b; };
struct big { long a[5]; };
struct floats { float x, y, z; };
int say(int, ...), old();
void *memcpy(void *, const void *, unsigned long);

// extras has: save_stack | allocate 48 | store v, 2, | 16 * 1 | 32 * 1 | @say(1), variadic v | restore_stack
void extras(void) { say(1, 2, 3.0L, 4.0, "five"); }

// no_extras has: allocate 0 | @say(1), variadic v
void no_extras(void) { say(1); }

// wide_extra has: save_stack | allocate 32
void wide_extra(__int128 *x) { say(1, 2, *x); }

// pair_in_array has: save_stack | allocate 24
struct pair pairs[2];
void pair_in_array(void) { say(1, 2, pairs[0]); }

// aligned_local has: save_stack | allocate 32
// aligned_global has: save_stack | allocate 32
struct __attribute__((aligned(16))) aligned { long a, b; } global;
void aligned_local(struct aligned local) { say(1, 2, local); }
void aligned_global(void) { say(1, 2, global); }

/* The IR is the same for both members, and only the first call depends on which it is. */
// ambiguous has: unsupported "a variadic struct argument of unknown alignment" | allocate 16
union either { struct pair pair; struct aligned aligned; } either;
void ambiguous(void) { say(1, 2, either.pair); say(1, either.pair); }

// big_extra has: allocate 40 | copy v, v, 40
void big_extra(struct big *b) { say(1, *b); }

// unprototyped has: call @old(1, 2.0), variadic null
void unprototyped(void) { old(1, 2.0); }

// start has: variadic_arguments | store v, 48 | store v, 176 | store v, null | copy v, v, 24
void start(int n, ...) { va_list list, copy; va_start(list, n); va_copy(copy, list); va_end(list); }

// own_copy has: allocate 40 | copy v, v, 40 | store
void own_copy(struct big b) { b.a[0] = 1; }

// split has: b0(v: f32, v: f32, v: f32) | return v, v, v
struct floats split(struct floats f) { return f; }

// blocks has: copy v, v, 3 | move v, v, 4 | fill v, 7, 5
// blocks lacks: call
void blocks(char *a, char *b) { memcpy(a, b, 3); __builtin_memmove(a, b, 4); __builtin_memset(a, 7, 5); }

// maths has: @floorf( | @fmod( | @sqrtl( | @fminl(
long double maths(float x) {
    return __builtin_fminl(__builtin_sqrtl(__builtin_fmod(__builtin_floorf(x), 2)), 1);
}

// stop has: call @abort()
void stop(void) { __builtin_trap(); }

// atomics has: load | add v, 2 | store | load | equal | select | store
int atomics(int *p) { __sync_fetch_and_add(p, 2); __sync_synchronize(); return __sync_val_compare_and_swap(p, 1, 3); }

// computed has: switch v, | default: | unreachable
int computed(int i) {
    static void *const labels[] = {&&one, &&two};
    goto *labels[i];
one:
    return 1;
two:
    return 2;
}
