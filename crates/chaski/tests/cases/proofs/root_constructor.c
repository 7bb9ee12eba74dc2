/* Constructors and destructors run although nothing calls them. */
// prove: -c function,branch
// witness: -O0
static int ready, never, used;

__attribute__((constructor)) static void start(void) { ready = 1; } // live: before `main`
static void orphan(void) { never = 1; } // uncoverable: orphan is called

__attribute__((destructor)) static void end(void)
{
    if (used) // live: after a call of `is_ready`
        ready = 0;
}

int is_ready(void)
{
    used = 1;
    if (never) // uncoverable: never is true
        return 2;
    if (ready) // live: the constructor has set it
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(is_ready() == 1);
    return 0;
}
#endif
