/* When `setjmp` returns again, memory is as it was at the `longjmp`. */
// prove: -c branch
// witness: -O0
#include <setjmp.h>
static jmp_buf back;
static int stage, midway;

static void fail(void)
{
    midway = 1;
    longjmp(back, 1);
}

int recovers(void)
{
    stage = midway = 0;
    if (setjmp(back)) {
        if (stage == 1) // live: set after the first return
            return 1;
        return 2;
    }
    stage = 1;
    fail();
    return 0;
}

int caller(void)
{
    midway = 0;
    recovers();
    if (midway) // live: set by a function that never returns
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(recovers() == 1 && caller() == 1);
    return 0;
}
#endif
