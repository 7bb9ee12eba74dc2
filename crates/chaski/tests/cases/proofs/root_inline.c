/* The body of a C99 `inline` function serves other units too. */
// prove: -c branch
// witness: -O0
inline int shared(int n)
{
    if (n > 5) // live: another unit may have the same text
        return 1;
    return 0;
}

int caller(void) { return shared(1); }

#ifdef WITNESS
#include <assert.h>
extern int shared(int n);
int main(void)
{
    assert(shared(6) == 1);
    return 0;
}
#endif
