static void chaski_allow_time(unsigned seconds)
{
    chaski_alarm(seconds);
}

/* Leaves a value for chaski to read, in one of the 16-byte slots of a file. */
static void chaski_note(long slot, const void *bytes, __SIZE_TYPE__ size)
{
    static int file;

    if (!file)
        file = ((int (*)(const char *, int, ...))chaski_real("open"))("notes", 1 /* O_WRONLY */);
    chaski_pwrite(file, bytes, size, 16 * slot);
}

static long chaski_printed_size(void)
{
    chaski_fflush(0);
    return chaski_lseek(1, 0, 2 /* SEEK_END */);
}

/* A loop that prints must not fill the disk. */
static void chaski_limit_output(void)
{
    static const unsigned long bytes[2] = {16ul << 20, 16ul << 20};

    ((int (*)(int, const void *))chaski_real("setrlimit"))(1 /* RLIMIT_FSIZE */, bytes);
}
