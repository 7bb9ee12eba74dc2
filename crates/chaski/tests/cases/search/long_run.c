/* Twenty million rounds are too many to interpret, so these tests come from a native run.
 * gen: --engines constraint,fuzz
 * expect: all covered
 * test-contains: ALLOW_SECONDS(600);
 * test-contains: Slow: it runs for long
 * test-contains: , -2);
 * test-contains: CHECK_INT(overflows, 1);
 * test-contains: CHECK_FLOAT(ratio, 0.25);
 * test-contains: CHECK_EXITS(drain(
 */
#include <stdlib.h>

int overflows;
double ratio;

int fill(int rounds)
{
    long long level = 7;
    for (; rounds > 0; rounds--)
        level++;
    if (level == 20000007) {
        overflows = 1;
        ratio = 0.25;
        return -2;
    }
    return 0;
}

void drain(int rounds)
{
    long long level = 0;
    for (; rounds > 0; rounds--)
        level--;
    if (level == -20000000)
        exit(3);
}
