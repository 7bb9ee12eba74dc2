/* An external function takes any argument, whatever its callers in the unit pass. */
// prove: -c branch
// witness: -O0
int open_to_all(int n)
{
    if (n > 5) // live: another unit may call it
        return 1;
    return 0;
}

static int private_twin(int n)
{
    if (n > 5) // uncoverable: n > 5 is true
        return 1;
    return 0;
}

int caller(void) { return open_to_all(1) + private_twin(1); }

static int mode;
void set_mode(void) { mode = 3; }
int in_sequence(void)
{
    if (mode > 3) // uncoverable: mode > 3 is true
        return 2;
    if (mode == 3) // live: after an earlier call
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    set_mode();
    assert(open_to_all(6) == 1 && in_sequence() == 1);
    return 0;
}
#endif
