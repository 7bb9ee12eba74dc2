/* Another unit may write any external global that is not constant. */
// prove: -c branch
// witness: -O0
int setting = 1;
extern const int elsewhere;
const int fixed[2] = {1, 2};
static int own = 1;
int target;
int *const pointer = &target;

int reads(unsigned i)
{
    if (own != 1) // uncoverable: own != 1 is true
        return 2;
    if (fixed[i & 1] > 2) // uncoverable: > 2 is true
        return 3;
    return setting != 1 // live: another unit wrote it
        && elsewhere == 7 // live: its value is not here
        && *pointer; // live: the pointer is constant, and its target is not
}

#ifdef WITNESS
#include <assert.h>
const int elsewhere = 7;
int main(void)
{
    setting = *pointer = 2;
    assert(reads(0) == 1);
    return 0;
}
#endif
