/* A static function whose address is taken can be called with anything. */
// prove: -c branch
// witness: -O0
static int returned(int n)
{
    if (n > 5) // live: through the pointer
        return 1;
    return 0;
}

static int tabled(int n)
{
    if (n > 5) // live: through the table
        return 1;
    return 0;
}

static int twin(int n)
{
    if (n > 5) // uncoverable: n > 5 is true
        return 1;
    return 0;
}

int (*const table[])(int) = {tabled};
int (*hand_out(void))(int) { return returned; }
int caller(void) { return returned(1) + tabled(1) + twin(1); }

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(hand_out()(6) == 1 && table[0](6) == 1);
    return 0;
}
#endif
