/* Another unit may replace a weak function or constant, and a weak declaration may be null. */
// prove: -c branch
// witness: -DOVERRIDES
#ifndef OVERRIDES
__attribute__((weak)) int hook(void) { return 0; }
__attribute__((weak)) const int limit = 0;
int by_pragma(void) { return 0; }
#pragma weak by_pragma
#else
int hook(void) { return 1; }
const int limit = 1;
int by_pragma(void) { return 1; }
#endif
extern void optional(void) __attribute__((weak));
static int strong(void) { return 0; }

int calls(void)
{
    if (strong()) // uncoverable: strong() is true
        return 2;
    return hook() // live: replaced
        && limit // live: replaced
        && by_pragma() // live: replaced
        && !optional; // live: nothing defines it
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(calls() == 1);
    return 0;
}
#endif
