// expect: all covered
// test-lacks: .low,
#include <string.h>

struct halves { unsigned low, high; };

int stamp(struct halves *halves)
{
    memcpy(halves, &halves, sizeof halves);
    return 1;
}
