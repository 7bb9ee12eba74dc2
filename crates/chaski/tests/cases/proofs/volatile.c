/* Each volatile read gives any value. */
// prove: -c branch
static volatile int flag;
static const volatile int calibration = 0;
static volatile struct pair { int a, b; } pair;
static int plain;

int polls(volatile int *port)
{
    volatile int local = 0;
    flag = 0;
    if (flag) // live: hardware or a debugger may set it
        return 1;
    if (calibration) // live: it may be patched
        return 2;
    if (local) // live: as any other
        return 3;
    if (*port != *port) // live: two reads
        return 4;
    if (plain) // uncoverable: plain is true
        return 5;
    return 0;
}

int copies(void)
{
    struct pair copy = pair;
    if (copy.a) // live: a copy reads too
        return 1;
    return 0;
}
