#include <setjmp.h>
void use(int), escape(int *);

// sum has: b1(v: i32, v: i32):
// sum lacks: allocate | load | store | lifetime | uninitialised
unsigned sum(unsigned n) {
    unsigned total = 0;
    for (unsigned i = 0; i < n; i++)
        total += i;
    return total;
}

// sometimes has: (1, true) | (undefined, false) | check v else uninitialised_read | call @use
void sometimes(int a) {
    int x;
    if (a)
        x = 1;
    use(x);
}

// each_round has: (undefined, false) | uninitialised_read
void each_round(int n) {
    for (int i = 0; i < n; i++) {
        int x;
        if (i == 0)
            x = 1;
        use(x);
    }
}

// no_return has: undefined
// no_return lacks: check
int no_return(int a) { if (a) return 1; }

// discarded lacks: check
void discarded(void) { int x; (void)x; }

// in_memory has: allocate 4 | allocate 4 | begin_lifetime | volatile | end_lifetime
void in_memory(void) {
    int taken;
    volatile int observed = 1;
    escape(&taken);
}

// jumped_into has: allocate 4 | setjmp(@buffer) | load
jmp_buf buffer;
int jumped_into(int a) { return setjmp(buffer) ? a : 0; }

// built_in_jump has: call @_setjmp(@buffer) | call @longjmp(@buffer, 1)
void built_in_jump(void) {
    if (!__builtin_setjmp((void **)buffer))
        __builtin_longjmp((void **)buffer, 1);
}
