static void chaski_assert(int line, const char *text, const char *failure)
{
    if (failure)
        chaski_fail(line, "actual is %s\n%s", text, failure);
}

/* For the C++ file: runs the test of this name, and tells why and where it fails, if it does. */
const char *chaski_gtest_run(const char *, const char **, int *);
const char *chaski_gtest_run(const char *name, const char **file, int *line)
{
    const struct chaski_test *test = chaski_tests;

    *file = __FILE__;
    *line = __LINE__;
    while (test->name && chaski_strcmp(test->name, name) != 0)
        test++;
    return test->name ? chaski_failure_of(test, line) : "no such test";
}
