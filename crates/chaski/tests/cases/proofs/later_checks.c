/* A goal constrains only what comes before it. */
// prove: -c branch
#include <stdlib.h>

int then_divides(int x)
{
    int r = 0;
    if (x == 0) // live: the division comes later
        r = 1;
    return r / x;
}

int then_hangs(int x)
{
    if (x == 7) // live: the loop need not end
        for (;;) {}
    if (x == 7) // uncoverable: x == 7 is true
        return 1;
    return 0;
}

static void inner(int x)
{
    if (x == 3) // live: its caller aborts afterwards
        x = 4;
}
void then_aborts(int x)
{
    inner(x);
    if (x == 3)
        abort();
}

int then_dereferences(int *p)
{
    int r = 0;
    if (!p) // live: the null pointer is used later
        r = 1;
    return r + *p;
}

int may_not_end(unsigned n)
{
    if (n & 1) // live: the loop never ends for these
        n += 2;
    while (n)
        n -= 2;
    return 0;
}
