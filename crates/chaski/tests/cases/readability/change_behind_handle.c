// expect: all covered
// test-contains: CHECK_INT(counter->is_running, 1);
// test-lacks: CHECK_INT(counter->limit
#include <stdlib.h>

struct counter { int limit, is_running; };

struct counter *counter_new(void)
{
    struct counter *counter = calloc(1, sizeof *counter);
    if (counter)
        counter->limit = 9;
    return counter;
}

void counter_start(struct counter *counter) { counter->is_running = 1; }
