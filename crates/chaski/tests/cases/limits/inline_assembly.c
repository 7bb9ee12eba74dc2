// An unsupported construct costs only the objectives behind it.
// expect: all covered
int ticks(int mode)
{
    unsigned low = 0, high;
    if (mode == 1) { // unknown: any
        __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
        if (low & 1) // unknown: unsupported
            return 1;
    }
    if (mode == 2)
        return 2;
    return 0;
}
