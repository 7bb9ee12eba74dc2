/* Assembly may write what it names, and call back. Even an empty one hides what it changes. */
// prove: -c branch
// witness: -O0
static int named, untouched;

static void poke(void) { __asm__ volatile("movl $1, named(%%rip)" : : : "memory"); }

int after_poke(void)
{
    named = 0;
    poke();
    if (untouched) // uncoverable: untouched is true
        return 2;
    if (named) // live: the assembly wrote it
        return 1;
    return 0;
}

int output(void)
{
    int x = 0;
    __asm__("incl %0" : "+r"(x));
    if (x) // live: it is an output
        return 1;
    return 0;
}

int moved(int y)
{
    int x = 0;
    __asm__("" : "=a"(x) : "a"(y));
    if (x) // live: both are in one register
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(after_poke() == 1 && output() == 1 && moved(1) == 1);
    return 0;
}
#endif
