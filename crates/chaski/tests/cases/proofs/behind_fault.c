/* What only undefined behaviour leads to is not called dead. */
// prove: -c branch
int overflows(int x)
{
    if (x < 0)
        return 0;
    if (x + 1 < 0) // behind-fault: signed-overflow
        return 1;
    return 0;
}

int divides(int x)
{
    int share = 100 / x;
    if (x == 0) // behind-fault: division-by-zero
        return -1;
    return share;
}

int dereferences(int *p)
{
    int value = *p;
    if (!p) // behind-fault: null-dereference
        return -1;
    return value;
}

int indexes(unsigned i)
{
    static const int table[4] = {1, 2, 3, 4};
    int value = table[i];
    if (i > 3) // behind-fault: out-of-bounds
        return -1;
    return value;
}

int plainly_dead(int x)
{
    int share = 100 / x;
    if ((x & 3) > 3) // uncoverable: > 3 is true
        return -1;
    return share;
}
