// expect: all covered
unsigned share(unsigned total, unsigned parts)
{
    if (total == 0)
        return 0;
    return total / parts; // fault: division-by-zero certain
}
