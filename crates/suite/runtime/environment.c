static void chaski_fill(int file, const char *bytes, __SIZE_TYPE__ size)
{
    if (chaski_pwrite(file, bytes, size, 0) != (long)size)
        chaski_fail(0, "cannot write to a temporary file");
}

/* A second descriptor keeps the contents when the code closes the stream. */
static struct chaski_stream *chaski_streams;
struct chaski_stream {
    void *handle;
    int file;
    struct chaski_stream *next;
};

static void *chaski_open_stream(const char *bytes, __SIZE_TYPE__ size)
{
    struct chaski_stream *stream = (struct chaski_stream *)chaski_calloc(1, sizeof *stream);

    stream->handle = chaski_tmpfile();
    stream->file = stream->handle ? chaski_dup(chaski_fileno(stream->handle)) : -1;
    stream->next = chaski_streams;
    chaski_streams = stream;
    chaski_fill(stream->file, bytes, size);
    return stream->handle;
}

static void chaski_check_stream(int line, const char *text, const void *handle,
                                const char *expected, __SIZE_TYPE__ size)
{
    const struct chaski_stream *stream = chaski_streams;

    while (stream->handle != handle)
        stream = stream->next;
    chaski_check_file(line, text, stream->file, expected, size, 0);
}

/* Leaves the code under test, and goes on after the check that called it. */
static void chaski_abandon(void)
{
    chaski_longjmp(chaski_resume, 1);
}

static void chaski_returned(int line, const char *text)
{
    chaski_fail(line, "%s returned", text);
}

static int chaski_exit_line;
static int chaski_exit_status;

static void chaski_expect_exit(int line, int status)
{
    chaski_exit_line = line;
    chaski_exit_status = status;
}

static void chaski_exiting(const char *name, int status)
{
    int line = chaski_exit_line;

    chaski_exit_line = 0;
    if (!line)
        ((void (*)(int))chaski_real(name))(status);
    if ((status ^ chaski_exit_status) & 0xff)
        chaski_fail(line, "the exit status is %d, expected %d", status, chaski_exit_status);
    chaski_abandon();
}

static void chaski_aborting(int number)
{
    chaski_signal(number, 0);
    chaski_abandon();
}

static void chaski_expect_abort(void)
{
    chaski_signal(6 /* SIGABRT */, chaski_aborting);
}

static void chaski_limit_time(long milliseconds)
{
    long timer[4] = {0};

    timer[2] = milliseconds / 1000;
    timer[3] = milliseconds % 1000 * 1000;
    chaski_setitimer(2 /* ITIMER_PROF */, timer, 0);
}

/* The answers end with the test, and destructors come later. */
static void chaski_forget_answers(void *stub)
{
    ((struct chaski_stub *)stub)->answer_count = 0;
}

static void chaski_answer(struct chaski_stub *stub, void *answers, unsigned long size,
                          unsigned long count)
{
    chaski_atexit(chaski_forget_answers, stub, 0);
    stub->answers = (char *)answers;
    stub->answer_size = size;
    stub->answer_count = count;
}

/* Counts a call, and gives its answer. */
static void *chaski_called(struct chaski_stub *stub, void *none)
{
    unsigned long nth = ++stub->calls;

    if (nth == stub->cut_off_at)
        chaski_abandon();
    if (nth > stub->answer_count)
        nth = stub->answer_count;
    return nth ? stub->answers + (nth - 1) * stub->answer_size : none;
}

static void chaski_check_calls(int line, const char *text, const struct chaski_stub *stub,
                               unsigned long expected)
{
    if (stub->calls != expected)
        chaski_fail(line, "%s was called %lu times, expected %lu", text, stub->calls, expected);
}

static void chaski_unexpected(const char *name)
{
    chaski_fail(0, "unexpected call to %s", name);
    __builtin_unreachable();
}
