/* Under `-fwrapv`, signed overflow is defined. */
// prove: -c branch -- -fwrapv
// witness: -fwrapv
int wraps(int x)
{
    if (x < 0)
        return 0;
    if (x + 1 < 0) // live: at the greatest value
        return 1;
    if (x + 1 == 0) // uncoverable: x + 1 == 0 is true
        return 2;
    return 0;
}

int negates(int x)
{
    if (x < 0 && -x < 0) // live: at the least value
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(wraps(2147483647) == 1 && negates(-2147483647 - 1) == 1);
    return 0;
}
#endif
