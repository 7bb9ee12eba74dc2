/* A label that is missing from the IR is proved only if something shows why. */
// prove: -c statement,branch
// witness: -O0
#define HAS_TURBO 0

int fan(int celsius)
{
    if (celsius > 90 && HAS_TURBO)
        return 3; // uncoverable: `HAS_TURBO` on line 8 is always false
    return 0;
    return 1; // uncoverable: the `return` on line 10 always leaves first
}

int jumped_into(int x)
{
    if (x)
        goto inside;
    if (HAS_TURBO) {
    inside:
        return 1; // live: the jump passes the test
    }
    return 0;
}

int through_assembly(void)
{
    __asm__ goto("jmp %l0" : : : : there);
    return 0;
there:
    return 1; // live: only assembly leads here
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(jumped_into(1) == 1 && through_assembly() == 1);
    return 0;
}
#endif
