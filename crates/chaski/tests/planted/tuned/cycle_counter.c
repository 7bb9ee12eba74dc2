static unsigned cycles(void)
{
    unsigned low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high)); // planted: unsupported
    return low;
}

int has_expired(unsigned deadline)
{
    if (cycles() > deadline)
        return deadline == 0 ? 2 : 1;
    return 0;
}
