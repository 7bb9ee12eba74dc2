int main(void)
{
    unsigned low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high)); // unsupported: assembly
    return 0;
}
