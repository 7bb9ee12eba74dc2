// prove: -c branch --steps 50000000
void note(void);

static void never(void) { __builtin_unreachable(); }

int cast(double x)
{
    int i = (int)x;
    return x > 1 && i < 0; // behind-fault: float-cast-overflow
}

int shift(unsigned n)
{
    unsigned bit = 1u << n;
    return bit == 3 ? 1 : 0; // behind-fault: invalid-shift
}

int after_a_call(int x)
{
    if (x > 5) {
        note();
        __builtin_unreachable();
    }
    return x > 5 ? 1 : 0; // behind-fault: unreachable-reached
}

int in_a_callee(int x)
{
    if (x > 5)
        never();
    return x > 5 ? 1 : 0; // behind-fault: unreachable-reached
}
