/* A program in the style of Test-Comp, with an error that needs three commands in a row. */
extern void __assert_fail(const char *, const char *, unsigned, const char *);
void reach_error(void) { __assert_fail("0", "boiler.c", 3, "reach_error"); }

extern void __VERIFIER_assume(int);
extern int __VERIFIER_nondet_int(void);
extern char __VERIFIER_nondet_char(void);
extern unsigned long __VERIFIER_nondet_ulong(void);
extern double __VERIFIER_nondet_double(void);
extern _Bool __VERIFIER_nondet_bool(void);

int main(void)
{
    int rounds = __VERIFIER_nondet_int();
    __VERIFIER_assume(rounds < 5);
    double pressure = __VERIFIER_nondet_double();
    int heat = 0;
    for (int round = 0; round < rounds; round++) {
        if (__VERIFIER_nondet_char() != 'h')
            heat = 0;
        else if (__VERIFIER_nondet_int() == -1000 * round - 7)
            heat++;
    }
    if (__VERIFIER_nondet_ulong() + 2 == 1)
        return 2;
    if (heat == 3 && pressure > 2.5 && __VERIFIER_nondet_bool())
        reach_error();
    return 0;
}
