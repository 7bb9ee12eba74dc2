/* A unit that sets the rounding mode does not round to nearest. */
// prove: -c branch
// witness: -frounding-math
#include <fenv.h>

int upwards(float tiny)
{
    if (!(tiny > 0 && tiny < 1e-20f))
        return 0;
    fesetround(FE_UPWARD);
    if (1 + tiny > 1) // live: it is rounded up
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(upwards(1e-30f) == 1);
    return 0;
}
#endif
