#include <stdio.h>

static void trace(int from, int to)
{
    printf("%2$d <- %1$d\n", from, to); // planted: unsupported
}

int move(int from, int to)
{
    if (from == to)
        return 0;
    trace(from, to);
    return from < to ? 1 : -1;
}
