/* With optimisation, these builtins give other answers. */
// prove: -c statement,branch
// witness: -O2
static inline int is_known(int x) { return __builtin_constant_p(x); }
static inline unsigned long room(char *p) { return __builtin_object_size(p, 0); }

int directly(void)
{
    int x = 3;
    if (__builtin_constant_p(x))
        return 1; // live: once `x` is propagated
    return 0;
}

int through_callee(void)
{
    if (is_known(3)) // live: once it is inlined
        return 1;
    return 0;
}

int sized(void)
{
    char buffer[8];
    if (room(buffer) == 8) // live: once it is inlined
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(directly() == 1 && through_callee() == 1 && sized() == 1);
    return 0;
}
#endif
