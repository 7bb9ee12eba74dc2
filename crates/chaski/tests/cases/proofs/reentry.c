/* An unknown call may call any root again. */
// prove: -c branch
// witness: -O0
static int busy, level;
void notify(void);

int guarded(void)
{
    if (busy) // live: `notify` calls back
        return 1;
    busy = 1;
    notify();
    busy = 0;
    return 0;
}

void raise_level(void) { level = 1; }
int across(void (*callback)(void))
{
    level = 0;
    if (level) // uncoverable: level is true
        return 2;
    callback();
    if (level) // live: the callback is `raise_level`
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
static int inner;
void notify(void) { inner = guarded(); }
int main(void)
{
    assert(guarded() == 0 && inner == 1 && across(raise_level) == 1);
    return 0;
}
#endif
