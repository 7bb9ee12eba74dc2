/* Tests of sign.c, written by chaski.
 * Each test runs in a process of its own.
 * Add the flags that sign.c is compiled with, and name tests to run only those:
 *
 *     cc test_sign.c -lm -o test_sign && ./test_sign
 */

#include "../sign.c"

/* Only the code under test is optimised, and it is not inlined into the tests. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

#define CHECK_INT(actual, expected) chaski_check_int(__LINE__, #actual, actual, expected)
static void chaski_check_int(int, const char *, __INTMAX_TYPE__, __INTMAX_TYPE__);

/* Covers: `x < 0` is true. */
static void test_sign_returns_minus_1(void)
{
    CHECK_INT(sign(-1), -1);
}

/* Covers: `x < 0` is false. */
static void test_sign_returns_1(void)
{
    CHECK_INT(sign(0), 1);
}

#define TEST(name) {#name, name}
static const struct chaski_test {
    const char *name;
    void (*run)(void);
} chaski_tests[] = {
    TEST(test_sign_returns_minus_1),
    TEST(test_sign_returns_1),
    {0, 0}
};

/* The C library, under names of our own: its headers might clash with the code under test. */
unsigned chaski_alarm(unsigned) __asm__("alarm");
int chaski_dprintf(int, const char *, ...) __asm__("dprintf");
int chaski_dup2(int, int) __asm__("dup2");
int *chaski_errno(void) __asm__("__errno_location");
void chaski_exit(int) __asm__("exit");
int chaski_fclose(void *) __asm__("fclose");
int chaski_fflush(void *) __asm__("fflush");
int chaski_fileno(void *) __asm__("fileno");
int chaski_fork(void) __asm__("fork");
long chaski_lseek(int, long, int) __asm__("lseek");
long chaski_pread(int, void *, __SIZE_TYPE__, long) __asm__("pread");
int chaski_strcmp(const char *, const char *) __asm__("strcmp");
void *chaski_tmpfile(void) __asm__("tmpfile");
int chaski_vdprintf(int, const char *, __builtin_va_list) __asm__("vdprintf");
int chaski_waitpid(int, int *, int) __asm__("waitpid");

static void chaski_fail(int line, const char *format, ...)
{
    __builtin_va_list arguments;

    if (line)
        chaski_dprintf(2, "%s:%d: ", __FILE__, line);
    __builtin_va_start(arguments, format);
    chaski_vdprintf(2, format, arguments);
    __builtin_va_end(arguments);
    chaski_dprintf(2, "\n");
    chaski_dprintf(3, "F");
    chaski_exit(1);
}

static void chaski_check_int(int line, const char *text, __INTMAX_TYPE__ actual,
                             __INTMAX_TYPE__ expected)
{
    if (actual != expected)
        chaski_fail(line, "%s is %jd, expected %jd", text, actual, expected);
}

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

static const struct chaski_test *chaski_current;

/* Shows the end of what a failed test wrote to standard error. */
static void chaski_show_errors(int file)
{
    static char text[16384];
    long start = chaski_lseek(file, 0, 2 /* SEEK_END */) - (long)sizeof text;
    long size = chaski_pread(file, text, sizeof text, start > 0 ? start : 0), end;

    for (start = end = 0; start < size; end++)
        if (end == size || text[end] == '\n') {
            chaski_dprintf(1, "    %.*s\n", (int)(end - start), text + start);
            start = end + 1;
        }
}

/* glibc's fork without the handlers, in which AddressSanitizer takes longer than most tests. */
int chaski_quick_fork(void) __asm__("_Fork") __attribute__((__weak__));

/* A test gets nameless files as its standard streams, and a fourth for its verdict, so that code
 * which calls exit(0) does not pass. */
static int chaski_passes(const struct chaski_test *test)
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
    if ((child = chaski_quick_fork ? chaski_quick_fork() : chaski_fork()) == 0) {
        for (i = 0; i < 4; i++)
            chaski_dup2(chaski_fileno(files[i]), i);
        chaski_alarm(10 /* seconds */);
        chaski_current = test;
        *chaski_errno() = 0;
        chaski_current->run();
        chaski_dprintf(3, "P");
        chaski_exit(0);
    }
    if (child > 0)
        chaski_waitpid(child, &status, 0);
    chaski_pread(chaski_fileno(files[3]), &verdict, 1, 0);
    if (verdict == 'P' && status == 0)
        chaski_dprintf(1, "ok   %s\n", test->name);
    else if (child < 0 || verdict == 'F')
        chaski_dprintf(1, "FAIL %s%s\n", test->name, child < 0 ? ": cannot fork" : "");
    else if ((status & 127) == 14 /* SIGALRM */ || (status & 127) == 27 /* SIGPROF */)
        chaski_dprintf(1, "FAIL %s: ran out of time\n", test->name);
    else if (status & 127)
        chaski_dprintf(1, "FAIL %s: killed by signal %d\n", test->name, status & 127);
    else
        chaski_dprintf(1, "FAIL %s: exited with status %d\n", test->name, status >> 8);
    if (verdict != 'P' || status != 0)
        chaski_show_errors(chaski_fileno(files[2]));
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
        passed += chaski_passes(test);
    for (i = 1; i < argc; i++, total++) {
        for (test = chaski_tests; test->name && chaski_strcmp(test->name, argv[i]) != 0; test++)
            continue;
        if (test->name)
            passed += chaski_passes(test);
        else
            chaski_dprintf(1, "FAIL %s: no such test\n", argv[i]);
    }
    chaski_dprintf(1, "%d of %d passed\n", passed, total);
    return passed != total;
}
