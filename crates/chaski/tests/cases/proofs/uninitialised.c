/* An uninitialised variable has no value that a proof could use. */
// prove: -c branch
int perhaps(int set)
{
    int x;
    if (set)
        x = 5;
    if (x != 5) // live: unless it is set, it holds anything
        return 1;
    return 0;
}

int two(void)
{
    int u, v;
    if (u + 1 != v + 1) // live: they need not be equal
        return 1;
    return 0;
}

int bytes(void)
{
    unsigned char memory[4];
    memory[0] = 0;
    if (memory[0]) // uncoverable: memory[0] is true
        return 2;
    if (memory[1]) // live: it holds whatever was there
        return 1;
    return 0;
}

int padding(void)
{
    struct { char c; int i; } s;
    s.c = s.i = 0;
    if (((unsigned char *)&s)[1]) // live: padding holds anything
        return 1;
    return 0;
}
