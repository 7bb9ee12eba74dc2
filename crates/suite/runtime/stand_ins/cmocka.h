/* As much of cmocka's interface as generated tests use. */
#include "assertions.h"

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **);
    void *initial_state;
};

static int _cmocka_run_group_tests(const char *name, struct CMUnitTest *group, size_t count,
                                   void *set_up, void *tear_down)
{
    (void)name;
    (void)set_up;
    (void)tear_down;
    for (; count--; group++) {
        group->test_func(&group->initial_state);
        chaski_stand_in_conclude(group->name);
    }
    return 0;
}

#define _assert_true(holds, failure, file, line) chaski_stand_in_report(file, line, failure)

#define assert_int_equal(actual, expected) CHASKI_STAND_IN_EQUAL(actual, expected)
#define assert_ptr_equal(actual, expected) CHASKI_STAND_IN_EQUAL(actual, expected)
#define assert_null(actual) CHASKI_STAND_IN_EQUAL((actual) == NULL, 1)
#define assert_non_null(actual) CHASKI_STAND_IN_EQUAL((actual) != NULL, 1)
#define assert_string_equal(actual, expected) CHASKI_STAND_IN_SAME(actual, expected, -1)
#define assert_memory_equal(actual, expected, size) CHASKI_STAND_IN_SAME(actual, expected, size)
