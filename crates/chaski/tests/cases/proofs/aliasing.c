/* Pointer inputs may point to each other's objects, and to any global. */
// prove: -c branch
// witness: -O0
int global;

int same(int *a, int *b)
{
    int own[1] = {1};
    *a = 1;
    *b = 2;
    if (own[0] != 1) // uncoverable: own[0] != 1 is true
        return 2;
    if (*a == 2) // live: both are one
        return 1;
    return 0;
}

int overlapping(int *a, unsigned char *byte)
{
    *a = 0;
    *byte = 1;
    if (*a == 256) // live: it is the second byte
        return 1;
    return 0;
}

int to_global(int *p)
{
    global = 0;
    *p = 1;
    if (global) // live: `p` is its address
        return 1;
    return 0;
}

int shifted(int *a, int *b)
{
    a[1] = 0;
    b[0] = 1;
    if (a[1]) // live: `b` is `a + 1`
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    int x[2];
    assert(same(x, x) == 1 && overlapping(x, (unsigned char *)x + 1) == 1);
    assert(to_global(&global) == 1 && shifted(x, x + 1) == 1);
    return 0;
}
#endif
