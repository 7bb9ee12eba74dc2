static void chaski_show_program_errors(void)
{
    const struct chaski_file *errors = chaski_last->streams + 2;

    chaski_kernel(1 /* write */, 2, (long)errors->bytes, errors->size, 0, 0);
    if (errors->size > 0 && errors->bytes[errors->size - 1] != '\n')
        chaski_dprintf(2, "\n");
}

static void chaski_check_no_crash(int line)
{
    const struct chaski_file *errors = chaski_last->streams + 2;
    int number = chaski_last->status & 127, is_reported = 0;
    const char *text = errors->bytes;

    for (; chaski_last->status && text < errors->bytes + errors->size; text++)
        is_reported |= __builtin_strncmp(text, "Sanitizer: ", 11) == 0
                       || __builtin_strncmp(text, ": runtime error: ", 17) == 0;
    if (number || is_reported)
        chaski_show_program_errors();
    if (number == 14 /* SIGALRM */ || number == 27 /* SIGPROF */)
        chaski_fail(line, "the program ran out of time");
    else if (number)
        chaski_fail(line, "the program was killed by signal %d", number);
    else if (is_reported)
        chaski_fail(line, "a sanitizer stopped the program");
}

static void chaski_check_status(int line, int expected)
{
    int actual = chaski_last->status >> 8;

    if (chaski_last->status == expected << 8)
        return;
    chaski_check_no_crash(line);
    chaski_show_program_errors();
    chaski_fail(line, "the exit status is %d, expected %d", actual, expected);
}

static void chaski_check_aborted(int line)
{
    if ((chaski_last->status & 127) == 6 /* SIGABRT */)
        return;
    chaski_check_no_crash(line);
    chaski_fail(line, "the exit status is %d, expected an abort", chaski_last->status >> 8);
}

/* Up to 100 bytes from `start` on, as a literal. */
static char *chaski_excerpt(const char *bytes, long size, long start)
{
    char *text = (char *)chaski_calloc(420, 1), *end = text;
    long at;

    for (at = 0; start > 0 && at < 3; at++)
        *end++ = '.';
    *end++ = '"';
    for (at = start; at < size && at < start + 100; at++) {
        int byte = bytes[at] & 0xff, is_plain = byte >= ' ' && byte <= '~';

        if (!is_plain || byte == '"' || byte == '\\')
            *end++ = '\\';
        if (is_plain || byte == '\n') {
            *end++ = (char)(is_plain ? byte : 'n');
        } else {
            *end++ = (char)('0' + byte / 64);
            *end++ = (char)('0' + byte / 8 % 8);
            *end++ = (char)('0' + byte % 8);
        }
    }
    __builtin_memcpy(end, "\"...", at < size ? 4 : 1);
    return text;
}

static void chaski_compare(int line, const char *what, const struct chaski_file *actual,
                           const char *expected, long size)
{
    long same = 0, start;

    while (same < size && same < actual->size && actual->bytes[same] == expected[same])
        same++;
    start = same > 60 ? same - 40 : 0;
    if (same < size || same < actual->size)
        chaski_fail(line, "%s is %s, expected %s", what,
                    chaski_excerpt(actual->bytes, actual->size, start),
                    chaski_excerpt(expected, size, start));
}

static void chaski_check_written(int line, int stream, const char *expected, long size)
{
    const char *what = stream == 1 ? "standard output" : "standard error";

    chaski_compare(line, what, chaski_last->streams + stream, expected, size);
}

static struct chaski_file *chaski_find_file(struct chaski_file *list, const char *name)
{
    while (list && chaski_strcmp(list->name, name) != 0)
        list = list->next;
    return list;
}

static struct chaski_file *chaski_expect_file(int line, const char *name, int is_directory)
{
    struct chaski_file *file = chaski_find_file(chaski_last->left, name);

    if (!file || CHASKI_IS_DIRECTORY(file->mode) != is_directory)
        chaski_fail(line, "there is no %s \"%s\"", is_directory ? "directory" : "file", name);
    else
        file->is_checked = 1;
    return file;
}

static void chaski_check_contents(int line, const char *name, const char *expected, long size)
{
    const struct chaski_file *file = chaski_expect_file(line, name, 0);

    if (expected)
        chaski_compare(line, name, file, expected, size);
}

static void chaski_check_mode(int line, const char *name, int expected)
{
    int actual = chaski_expect_file(line, name, 0)->mode & 07777;

    if (actual != expected)
        chaski_fail(line, "the mode of %s is %04o, expected %04o", name, actual, expected);
}

static void chaski_check_directory(int line, const char *name)
{
    chaski_expect_file(line, name, 1);
}

static void chaski_check_removed(int line, const char *name)
{
    struct chaski_file *given = chaski_find_file(chaski_last->given, name);

    if (chaski_find_file(chaski_last->left, name))
        chaski_fail(line, "\"%s\" was not removed", name);
    else if (given)
        given->is_checked = 1;
}

static void chaski_check_other_files(int line)
{
    const struct chaski_file *file, *given;

    for (file = chaski_last->left; file; file = file->next) {
        if (file->is_checked)
            continue;
        if (!(given = chaski_find_file(chaski_last->given, file->name)))
            chaski_fail(line, "\"%s\" was made", file->name);
        else if ((file->mode ^ given->mode) & (CHASKI_IS_DIRECTORY(given->mode) ? 0170000 : ~0))
            chaski_fail(line, "the mode of \"%s\" has changed to %o", file->name, file->mode);
        else
            chaski_compare(line, file->name, file, given->bytes, given->size);
    }
    for (given = chaski_last->given; given; given = given->next)
        if (!given->is_checked && !chaski_find_file(chaski_last->left, given->name))
            chaski_fail(line, "\"%s\" was removed", given->name);
}
