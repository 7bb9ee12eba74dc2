struct chaski_program {
    struct chaski_file *given, *left, streams[3];
    const char *variables[65];
    int variable_count, status;
};

/* What the next run is given, and what the last one did. */
static struct chaski_program chaski_next[1];

static struct chaski_program chaski_last[1];

static void chaski_give_file(const char *name, const char *bytes, long size)
{
    struct chaski_file *file = chaski_add_file(&chaski_next->given, name, 0100644);

    file->bytes = bytes;
    file->size = size;
}

static void chaski_give_directory(const char *name)
{
    chaski_add_file(&chaski_next->given, name, 0040755);
}

static void chaski_give_variable(const char *setting)
{
    if (chaski_next->variable_count == 64)
        chaski_fail(0, "a run can have 64 variables at most");
    chaski_next->variables[chaski_next->variable_count++] = setting;
}

static void chaski_give_input(const char *bytes, long size)
{
    chaski_next->streams[0].bytes = bytes;
    chaski_next->streams[0].size = size;
}

static int chaski_call_main(int, char **, char **);

/* Writable copies, which end in a null pointer. */
static char **chaski_copy_words(const char **words, int *count)
{
    char **copy;
    int at;

    for (*count = 0; words[*count]; ++*count)
        continue;
    copy = (char **)chaski_calloc((unsigned long)*count + 1, sizeof *copy);
    for (at = 0; at < *count; at++) {
        unsigned long size = __builtin_strlen(words[at]) + 1;

        copy[at] = (char *)__builtin_memcpy(chaski_calloc(size, 1), words[at], size);
    }
    return copy;
}

/* Turns this process into the program. `timers` are what is left of the test's limits. */
static void chaski_become_program(const char **arguments, const long *streams, long timers[2][4])
{
    static const long largest_file[2] = {1L << 26, 1L << 26}, no_core[2] = {0, 0};
    int count, at;
    char **words;

    chaski_kernel(157 /* prctl */, 1 /* PR_SET_PDEATHSIG */, 9 /* SIGKILL */, 0, 0, 0);
    chaski_kernel(38 /* setitimer */, 0 /* ITIMER_REAL */, (long)timers[0], 0, 0, 0);
    chaski_kernel(38, 2 /* ITIMER_PROF */, (long)timers[1], 0, 0, 0);
    chaski_kernel(160 /* setrlimit */, 1 /* RLIMIT_FSIZE */, (long)largest_file, 0, 0, 0);
    chaski_kernel(160, 4 /* RLIMIT_CORE */, (long)no_core, 0, 0, 0);
    for (at = 0; at < 3; at++)
        chaski_kernel(33 /* dup2 */, streams[at], at, 0, 0, 0);
    if (chaski_kernel(436 /* close_range */, 3, 0x7fffffff, 0, 0, 0) != 0)
        for (at = 3; at < 4096; at++)
            chaski_kernel(3 /* close */, at, 0, 0, 0, 0);
    *chaski_environ = chaski_copy_words(chaski_last->variables, &count);
    words = chaski_copy_words(arguments, &count);
    if (!chaski_enter_sandbox()) {
        chaski_dprintf(2, "main was not run: this system allows no seccomp filter\n");
        chaski_kernel(62 /* kill */, chaski_kernel(39 /* getpid */, 0, 0, 0, 0, 0), 9, 0, 0, 0);
    }
    chaski_is_program = 1;
    *chaski_errno() = 0;
    chaski_exit(chaski_call_main(count, words, *chaski_environ));
}

static void chaski_stop_program(void)
{
    chaski_fflush(0);
    chaski_carry(1);
    chaski_kernel(231 /* exit_group */, 0, 0, 0, 0, 0);
}

static void chaski_run_main(int line, const char **arguments)
{
    static const struct chaski_program nothing[1] = {{0, 0, {{0, 0, 0, 0, 0, 0}}, {0}, 0, 0}};
    static const long no_timer[4] = {0};
    const struct chaski_file *file, *input = chaski_last->streams;
    long streams[3], timers[2][4], child = -1, mask;
    int at, is_ready = 1;

    *chaski_last = *chaski_next;
    *chaski_next = *nothing;
    if (!chaski_make_scratch())
        chaski_fail(line, "cannot make the scratch folder %s", chaski_scratch);
    mask = chaski_kernel(95 /* umask */, 022, 0, 0, 0, 0);
    for (file = chaski_last->given; file; file = file->next)
        is_ready &= chaski_create(file);
    for (at = 0; at < 3; at++)
        is_ready &= (streams[at] = chaski_kernel(319 /* memfd_create */, (long)"", 0, 0, 0, 0)) >= 0;
    is_ready &= chaski_kernel(18 /* pwrite */, streams[0], (long)input->bytes, input->size, 0, 0)
                == input->size;
    /* The time limit passes to the program, so that this process lives to clear up. */
    chaski_kernel(38 /* setitimer */, 0 /* ITIMER_REAL */, (long)no_timer, (long)timers[0], 0, 0);
    chaski_kernel(36 /* getitimer */, 2 /* ITIMER_PROF */, (long)timers[1], 0, 0, 0);
    chaski_fflush(0);
    chaski_carry(1);
    if (is_ready && (child = chaski_fork()) == 0)
        chaski_become_program(arguments, streams, timers);
    while (child > 0 && chaski_kernel(61 /* wait4 */, child, (long)&chaski_last->status, 0, 0, 0) == -4)
        continue;
    chaski_carry(0);
    for (at = 0; at < 3; at++)
        chaski_take_contents(chaski_last->streams + at, streams[at]);
    chaski_harvest(&chaski_last->left, CHASKI_NO_FOLDER, chaski_scratch, "");
    chaski_kernel(95, mask, 0, 0, 0, 0);
    chaski_kernel(38, 0, (long)timers[0], 0, 0, 0);
    if (child < 0)
        chaski_fail(line, "cannot set up the program's files and process");
}

/* Each variable has its own part of one shared mapping, which starts at `*used`. */
UNCHECKED static void chaski_carry_bytes(void *variable, long size, long *used, int is_saving)
{
    static char *shared;
    long at;

    if (!shared)
        shared = chaski_mmap(0, 1L << 20, 3 /* read, write */, 0x21 /* shared, nameless */, -1, 0);
    for (at = 0; at < size; at++, ++*used)
        if (is_saving)
            shared[*used] = ((char *)variable)[at];
        else
            ((char *)variable)[at] = shared[*used];
}
