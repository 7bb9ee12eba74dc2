static void (*chaski_real(const char *name))(void)
{
    (void)name;
    return 0;
}

/* What would be forgotten at exit is gone when the static variables are restored. */
static void chaski_atexit(void (*forget)(void *), void *what, void *library)
{
    (void)forget;
    (void)what;
    (void)library;
}

/* newlib keeps errno and the standard streams here. */
extern struct chaski_newlib_state *chaski_newlib __asm__("_impure_ptr") __attribute__((__weak__));
struct chaski_newlib_state {
    int error;
    void *streams[2];
};

static int *chaski_errno(void)
{
    extern int *chaski_glibc_errno(void) __asm__("__errno_location") __attribute__((__weak__));
    static int unknown;

    if (chaski_glibc_errno)
        return chaski_glibc_errno();
    return &chaski_newlib ? &chaski_newlib->error : &unknown;
}

static void chaski_print_text(const char *text)
{
    while (*text)
        chaski_putchar(*text++);
}

static void chaski_print_number(__UINTMAX_TYPE__ number, unsigned base, int width)
{
    if (number >= base || width > 1)
        chaski_print_number(number / base, base, width - 1);
    chaski_putchar("0123456789abcdef"[number % base]);
}

static void chaski_print_signed(__INTMAX_TYPE__ number)
{
    chaski_print_text(number < 0 ? "-" : "");
    chaski_print_number(number < 0 ? 0 - (__UINTMAX_TYPE__)number : (__UINTMAX_TYPE__)number, 10, 0);
}

/* The last digits are only approximate. */
static void chaski_print_float(long double number)
{
    int exponent = 0, at;

    chaski_print_text(__builtin_signbitl(number) ? "-" : "");
    if (!__builtin_isfinite(number)) {
        chaski_print_text(__builtin_isnan(number) ? "nan" : "inf");
        return;
    }
    for (number = __builtin_fabsl(number); number >= 10; exponent++)
        number /= 10;
    for (; number > 0 && number < 1; exponent--)
        number *= 10;
    for (at = 0; at == 0 || (at < 17 && number > 0); at++) {
        chaski_print_text(at == 1 ? "." : "");
        chaski_putchar('0' + (int)number);
        number = (number - (int)number) * 10;
    }
    if (exponent) {
        chaski_putchar('e');
        chaski_print_signed(exponent);
    }
}

/* The formats that the checks use. A small C library's printf lacks several of them. */
static void chaski_print_formatted(const char *format, __builtin_va_list values)
{
    for (; *format; format++) {
        int width = 0;
        char size = 0;

        if (*format != '%') {
            chaski_putchar(*format);
            continue;
        }
        for (format++; *format == '.' || (*format >= '0' && *format <= '9'); format++)
            width = *format == '.' ? 0 : width * 10 + (*format - '0');
        if (*format == 'j' || *format == 'z' || *format == 'l' || *format == 'L')
            size = *format++;
        if (*format == 's')
            chaski_print_text(__builtin_va_arg(values, const char *));
        else if (*format == 'g')
            chaski_print_float(__builtin_va_arg(values, long double));
        else if (*format == 'p')
            chaski_print_number((__UINTPTR_TYPE__)__builtin_va_arg(values, void *), 16, 8);
        else if (*format == 'd')
            chaski_print_signed(size ? __builtin_va_arg(values, __INTMAX_TYPE__)
                                     : __builtin_va_arg(values, int));
        else
            chaski_print_number(size == 'j'   ? __builtin_va_arg(values, __UINTMAX_TYPE__)
                                : size == 'z' ? __builtin_va_arg(values, __SIZE_TYPE__)
                                : size == 'l' ? __builtin_va_arg(values, unsigned long)
                                              : __builtin_va_arg(values, unsigned),
                                *format == 'x' ? 16 : 10, width);
    }
}

/* Where the C library keeps standard input (0) or standard output (1). */
static void **chaski_standard_stream(int which)
{
    extern void *chaski_input __asm__("stdin") __attribute__((__weak__));
    extern void *chaski_output __asm__("stdout") __attribute__((__weak__));

    if (&chaski_output)
        return which ? &chaski_output : &chaski_input;
    return &chaski_newlib->streams[which];
}

/* The real standard output, while a test has one in memory. */
static void *chaski_console;

static const char *chaski_running;

static long chaski_test_end[128] __attribute__((__aligned__(16)));

static void chaski_fail(int line, const char *format, ...)
{
    __builtin_va_list values;

    *chaski_standard_stream(1) = chaski_console; /* if standard streams */
    chaski_print_text("FAIL ");
    chaski_print_text(chaski_running ? chaski_running : "outside the tests");
    chaski_print_text(line ? "\n    " __FILE__ ":" : "\n    ");
    if (line) {
        chaski_print_signed(line);
        chaski_print_text(": ");
    }
    __builtin_va_start(values, format);
    chaski_print_formatted(format, values);
    __builtin_va_end(values);
    chaski_putchar('\n');
    if (!chaski_running)
        __builtin_trap();
    chaski_longjmp(chaski_test_end, 1);
}

static struct chaski_stream *chaski_streams;
struct chaski_stream {
    void *handle;
    char *bytes;
    struct chaski_stream *next;
};

/* A stream in memory, which can grow by 2,048 bytes. */
static void *chaski_open_stream(const char *bytes, __SIZE_TYPE__ size)
{
    struct chaski_stream *stream = chaski_allocate(0, sizeof *stream);

    stream->bytes = chaski_allocate(0, size + 2049);
    if (!(stream->handle = chaski_fmemopen(stream->bytes, size + 2048, "w+")))
        chaski_fail(0, "no memory for a stream");
    chaski_setvbuf(stream->handle, 0, 2 /* _IONBF */, 0);
    while (size--)
        chaski_fputc(*bytes++, stream->handle);
    chaski_rewind(stream->handle);
    stream->next = chaski_streams;
    chaski_streams = stream;
    return stream->handle;
}

static void chaski_fill(int file, const char *bytes, __SIZE_TYPE__ size)
{
    *chaski_standard_stream(file) = chaski_open_stream(bytes, size);
}

static void chaski_check_stream(int line, const char *text, const void *handle,
                                const char *expected, __SIZE_TYPE__ size)
{
    const struct chaski_stream *stream = chaski_streams;
    __SIZE_TYPE__ same = 0;

    while (stream->handle != handle)
        stream = stream->next;
    while (same < size && stream->bytes[same] == expected[same])
        same++;
    if (same < size || (handle == *chaski_standard_stream(1)
                        && chaski_ftell(stream->handle) != (long)size))
        chaski_fail(line, "%s is \"%s\", expected \"%s\"", text, stream->bytes, expected);
}

static void chaski_check_printed(int line, const char *expected, __SIZE_TYPE__ size)
{
    chaski_check_stream(line, "the output", *chaski_standard_stream(1), expected, size);
}
