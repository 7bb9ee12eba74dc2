/* The models of the C library are for searching. A proof does not rest on them. */
// prove: -c branch
// witness: -O0
#include <math.h>
#include <stdlib.h>
#include <string.h>

int fails(unsigned long size)
{
    void *block = malloc(size);
    if (!block) // live: memory runs out
        return 1;
    free(block);
    return 0;
}

int distance(const char *a, const char *b)
{
    if (strcmp(a, b) > 1) // live: only the sign is specified
        return 1;
    return 0;
}

int logarithm(double x)
{
    double y = log(x);
    if (y != y) // live: the logarithm of a negative number
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(fails(-1) == 1 && distance("z", "a") == 1 && logarithm(-1) == 1);
    return 0;
}
#endif
