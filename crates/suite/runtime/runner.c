/* Tests do not free what the code allocates, and an allocation that is too large fails. */
const char *__asan_default_options(void) __attribute__((__no_sanitize__("address")));
const char *__asan_default_options(void)
{
    return "detect_leaks=0:allocator_may_return_null=1";
}

const char *__ubsan_default_options(void) __attribute__((__no_sanitize__("address")));
const char *__ubsan_default_options(void)
{
    return "halt_on_error=1";
}

static void chaski_set_phase(void *is_own_code)
{
    chaski_phase = is_own_code != 0;
}

void chaski_start_profile(void) __asm__("__llvm_profile_initialize") __attribute__((__weak__));

/* Only the tools may reach the C library's own functions. They start before and end after these
 * two, except for clang's profiler, which is started here so that it has a turn of its own at exit. */
static void chaski_begin(void) __attribute__((__constructor__(101)));
static void chaski_begin(void)
{
    chaski_atexit(chaski_set_phase, (void *)1, 0);
    if (chaski_start_profile)
        chaski_start_profile();
    chaski_atexit(chaski_set_phase, 0, 0);
    chaski_phase = 1;
}
static void chaski_end(void) __attribute__((__destructor__(101)));
static void chaski_end(void)
{
    chaski_phase = 0;
}

static const struct chaski_test *chaski_current;

/* The ends of static objects are part of no test. */
static int chaski_is_over;

/* Shows the end of what a failed test wrote to standard error. */
static void chaski_show_errors(int file, int report)
{
    static char text[16384];
    long start = chaski_lseek(file, 0, 2 /* SEEK_END */) - (long)sizeof text;
    long size = chaski_pread(file, text, sizeof text, start > 0 ? start : 0), end;

    for (start = end = 0; start < size; end++)
        if (end == size || text[end] == '\n') {
            chaski_dprintf(report, "    %.*s\n", (int)(end - start), text + start);
            start = end + 1;
        }
}

/* glibc's fork without the handlers, in which AddressSanitizer takes longer than most tests. */
int chaski_quick_fork(void) __asm__("_Fork") __attribute__((__weak__));

static void chaski_perform(const struct chaski_test *test)
{
    test->run();
}

/* A test gets nameless files as its standard streams, and a fourth for its verdict, so that code
 * which calls exit(0) does not pass. */
static int chaski_passes(const struct chaski_test *test, int report)
{
    void *files[4];
    int i, child, status = 0;
    char verdict = 0;

    for (i = 0; i < 4; i++)
        if (!(files[i] = chaski_tmpfile())) {
            chaski_dprintf(2, "cannot create a temporary file\n");
            chaski_exit(2);
        }
    chaski_fflush(0);
    chaski_is_over = 1; /* if C++ */
    if ((child = chaski_quick_fork ? chaski_quick_fork() : chaski_fork()) == 0) {
        for (i = 0; i < 4; i++)
            chaski_dup2(chaski_fileno(files[i]), i);
        chaski_alarm(10 /* seconds */);
        chaski_phase = 2; /* if C library stubs */
        chaski_current = test;
        *chaski_errno() = 0;
        chaski_is_over = 0; /* if C++ */
        chaski_perform(chaski_current);
        chaski_is_over = 1; /* if C++ */
        chaski_dprintf(3, "P");
        chaski_exit(0);
    }
    if (child > 0)
        chaski_waitpid(child, &status, 0);
    chaski_pread(chaski_fileno(files[3]), &verdict, 1, 0);
    if (verdict == 'P' && status == 0)
        chaski_dprintf(report, "ok   %s\n", test->name);
    else if (child < 0 || verdict == 'F')
        chaski_dprintf(report, "FAIL %s%s\n", test->name, child < 0 ? ": cannot fork" : "");
    else if ((status & 127) == 14 /* SIGALRM */ || (status & 127) == 27 /* SIGPROF */)
        chaski_dprintf(report, "FAIL %s: ran out of time\n", test->name);
    else if (status & 127)
        chaski_dprintf(report, "FAIL %s: killed by signal %d\n", test->name, status & 127);
    else
        chaski_dprintf(report, "FAIL %s: exited with status %d\n", test->name, status >> 8);
    if (verdict != 'P' || status != 0)
        chaski_show_errors(chaski_fileno(files[2]), report);
    for (i = 0; i < 4; i++)
        chaski_fclose(files[i]);
    return verdict == 'P' && status == 0;
}

/* Runs the tests that the command line names, or else all. */
int main(int argc, char **argv)
{
    const struct chaski_test *test;
    int i, total = 0, passed = 0;

    for (test = chaski_tests; argc < 2 && test->name; test++, total++)
        passed += chaski_passes(test, 1);
    for (i = 1; i < argc; i++, total++) {
        for (test = chaski_tests; test->name && chaski_strcmp(test->name, argv[i]) != 0; test++)
            continue;
        if (test->name)
            passed += chaski_passes(test, 1);
        else
            chaski_dprintf(1, "FAIL %s: no such test\n", argv[i]);
    }
    chaski_dprintf(1, "%d of %d passed\n", passed, total);
    return passed != total;
}
