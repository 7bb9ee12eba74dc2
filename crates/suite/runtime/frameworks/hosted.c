/* The message and the line of the check that failed, from what a test's process has shown. */
static const char *chaski_failed_check(char *shown, long size, int *line)
{
    char *place = chaski_find_last(shown, size, "\n    " __FILE__ ":");

    return place && *shown != ':' ? chaski_after_place(place + 5, line) + 1 : 0;
}

/* Runs a test in a process of its own, and tells why it fails, if it does. */
static const char *chaski_failure_of(const struct chaski_test *test, int *line)
{
    static char text[100000];
    char *shown = text + sizeof "FAIL";
    const char *check;
    void *report;
    long size;
    int passes;

    if (chaski_current)
        chaski_exit(1);
    chaski_phase = 0; /* if C library stubs */
    if (!(report = chaski_tmpfile()))
        return "cannot create a temporary file";
    passes = chaski_passes(test, chaski_fileno(report));
    size = chaski_pread(chaski_fileno(report), text, sizeof text, 0);
    chaski_fclose(report);
    if (passes || size <= 0)
        return passes ? 0 : "cannot write to a temporary file";
    text[--size] = 0;
    while (*shown && *shown != ':' && *shown != '\n')
        shown++;
    check = chaski_failed_check(shown, text + size - shown, line);
    while (*shown == ':' || *shown == '\n' || *shown == ' ')
        shown++;
    return check ? check : shown;
}

/* Marks the tests that the command line names, or else all. Fails if a name is of none. */
static int chaski_choose(char *is_chosen, int argc, char **argv)
{
    int at, i;

    for (at = 0; chaski_tests[at].name; at++)
        is_chosen[at] = argc < 2;
    for (i = 1; i < argc; i++) {
        for (at = 0; chaski_tests[at].name && chaski_strcmp(chaski_tests[at].name, argv[i]) != 0;)
            at++;
        if (!chaski_tests[at].name) {
            chaski_dprintf(2, "%s: no such test\n", argv[i]);
            return 0;
        }
        is_chosen[at] = 1;
    }
    return 1;
}
