/* Unity prints a failure as "FILE:LINE:TEST:FAIL: why", which here ends up in the test's output. */
static void chaski_perform(const struct chaski_test *test)
{
    static char text[16384];
    char *place, *why;
    long start, size;
    int line = 0;

    if (TEST_PROTECT())
        test->run();
    if (!Unity.CurrentTestFailed)
        return;
    chaski_fflush(0);
    start = chaski_lseek(1, 0, 2 /* SEEK_END */) - (long)sizeof text + 1;
    size = chaski_pread(1, text, sizeof text - 1, start > 0 ? start : 0);
    if (!(place = chaski_find_last(text, size, __FILE__ ":")))
        chaski_fail(0, "an assertion failed");
    for (why = chaski_after_place(place, &line); *why && *why != ' '; why++)
        continue;
    chaski_fail(line, "%s", *why ? why + 1 : "an assertion failed");
}

void setUp(void);
void setUp(void)
{
}

void tearDown(void);
void tearDown(void)
{
}

static const struct chaski_test *chaski_upcoming;

static void chaski_run_next(void)
{
    int line = __LINE__;
    const char *failure = chaski_failure_of(chaski_upcoming, &line);

    if (failure)
        UNITY_TEST_FAIL(line, failure);
}

/* Runs the tests that the command line names, or else all. */
int main(int argc, char **argv)
{
    static char is_chosen[sizeof chaski_tests / sizeof *chaski_tests];

    if (!chaski_choose(is_chosen, argc, argv))
        return 1;
    UNITY_BEGIN();
    for (chaski_upcoming = chaski_tests; chaski_upcoming->name; chaski_upcoming++)
        if (is_chosen[chaski_upcoming - chaski_tests])
            UnityDefaultTestRun(chaski_run_next, chaski_upcoming->name, __LINE__);
    return UNITY_END() != 0;
}
