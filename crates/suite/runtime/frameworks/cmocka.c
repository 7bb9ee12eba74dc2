int chaski_setenv(const char *, const char *, int) __asm__("setenv");

/* A failed assertion must end this process, and not lead back into cmocka's runner. */
static void chaski_perform(const struct chaski_test *test)
{
    chaski_setenv("CMOCKA_TEST_ABORT", "1", 1);
    test->run();
}

/* The message and the line of the check that failed, from what a test's process has shown.
 * cmocka prints why, then "FILE:LINE: error: Failure!", and then it aborts. */
static const char *chaski_failed_check(char *shown, long size, int *line)
{
    char *place = chaski_find_last(shown, size, __FILE__ ":");
    char *why = place ? chaski_after_place(place, line) + 1 : 0;

    if (!place || !chaski_find_last(why, shown + size - why, "error: Failure!"))
        return *shown == ':' ? 0 : why;
    *chaski_find_last(shown, place - shown, "\n") = 0;
    for (why = shown; *why && *why != '\n'; why++)
        continue;
    return *why ? why + 5 : "an assertion failed";
}

static void chaski_run_chosen(void **chosen)
{
    int line = __LINE__;
    const char *failure = chaski_failure_of(*(const struct chaski_test **)*chosen, &line);

    if (failure)
        _assert_true(0, failure, __FILE__, line);
}

/* Runs the tests that the command line names, or else all. */
int main(int argc, char **argv)
{
    static char is_chosen[sizeof chaski_tests / sizeof *chaski_tests];
    static const struct chaski_test *chosen[sizeof is_chosen];
    static struct CMUnitTest group[sizeof is_chosen];
    __SIZE_TYPE__ at, count = 0;

    if (!chaski_choose(is_chosen, argc, argv))
        return 1;
    for (at = 0; chaski_tests[at].name; at++)
        if (is_chosen[at]) {
            chosen[at] = &chaski_tests[at];
            group[count].name = chosen[at]->name;
            group[count].test_func = chaski_run_chosen;
            group[count++].initial_state = (void *)&chosen[at];
        }
    return _cmocka_run_group_tests(__FILE__, group, count, 0, 0) != 0;
}
