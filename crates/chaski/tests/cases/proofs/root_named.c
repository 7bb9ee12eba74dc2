/* A static function that `-f` names is a root. Other external functions stay roots too. */
// prove: -f named -f caller
// witness: -O0
static int mode;
void not_named(void) { mode = 1; }

static int named(int n)
{
    if (n > 5) // live: tests call it directly
        return 1;
    return 0;
}

int caller(void)
{
    if (mode > 1) // uncoverable: mode > 1 is true
        return 2;
    if (mode) // live: `not_named` sets it
        return 1;
    return named(1);
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    not_named();
    assert(named(6) == 1 && caller() == 1);
    return 0;
}
#endif
