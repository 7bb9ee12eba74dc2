void __chaski_hit(unsigned label);
void __chaski_label(unsigned label, int predicate);
void *__chaski_view(unsigned type, const volatile void *pointer);
void __chaski_expect_variadic(unsigned type);
#define PROBED(c, t, f) ((c) ? (__chaski_hit(t), 1) : (__chaski_hit(f), 0))
int next(void);

// module lacks: call @__chaski

// hooks has: label 1 if v | label 2 if false | expect_variadic type 3 | view v as type 4 | return v
// hooks lacks: resize
void *hooks(void *p, int a) {
    __chaski_label(1, a < 3);
    __chaski_label(2, 0);
    __chaski_expect_variadic(3);
    return __chaski_view(4, p);
}

/* The value of `&&` turns back into branches, although `c` is set on one side only. */
// loop has: label 0 | label 2 | label 3 | label 1
// loop lacks: (true | (false | (1) | allocate | uninitialised
int loop(int a, int b) {
    int c;
    while (PROBED(a < b, 0, 1) && PROBED(c = next(), 2, 3))
        a = c;
    return a;
}

// behind_assembly has: unsupported "inline assembly" | label 5
void behind_assembly(void) {
    __asm__ goto("jmp %l0" :::: out);
    return;
out:
    __chaski_hit(5);
}

// after_a_fault has: check false | label 6
void after_a_fault(void) {
    int unset;
    if (unset)
        __chaski_hit(6);
}
