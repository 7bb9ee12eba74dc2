/* The C library's own function of this name, although this program defines one too. */
UNCHECKED static void (*chaski_real(const char *name))(void)
{
    return chaski_dlsym((void *)-1L /* RTLD_NEXT */, name);
}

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

static void chaski_check_uint(int line, const char *text, __UINTMAX_TYPE__ actual,
                              __UINTMAX_TYPE__ expected)
{
    if (actual != expected)
        chaski_fail(line, "%s is %ju, expected %ju", text, actual, expected);
}

static void chaski_check_int128(int line, const char *text, __uint128_t actual,
                                __uint128_t expected)
{
    if (actual != expected)
        chaski_fail(line, "%s is 0x%016lx%016lx, expected 0x%016lx%016lx", text,
                    (unsigned long)(actual >> 64), (unsigned long)actual,
                    (unsigned long)(expected >> 64), (unsigned long)expected);
}

static void chaski_check_float(int line, const char *text, long double actual,
                               long double expected, double tolerance)
{
    int same = actual == expected && !__builtin_signbitl(actual) == !__builtin_signbitl(expected);
    int near = tolerance > 0 && __builtin_isfinite(expected)
               && __builtin_fabsl(actual - expected) <= tolerance * __builtin_fabsl(expected);

    if (!same && !near && !(__builtin_isnan(actual) && __builtin_isnan(expected)))
        chaski_fail(line, "%s is %.17Lg, expected %.17Lg", text, actual, expected);
}

static void chaski_check_null(int line, const char *text, int actual, int expected)
{
    if (actual != expected)
        chaski_fail(line, actual ? "%s is null, expected a pointer" : "%s is not null", text);
}

static void chaski_check_pointer(int line, const char *text, const volatile void *actual,
                                 const char *expected_text, const volatile void *expected)
{
    if (actual != expected)
        chaski_fail(line, "%s is %p, expected %s, which is %p", text, actual, expected_text,
                    expected);
}

static void chaski_check_text(int line, const char *text, const char *actual, const char *expected)
{
    if (!actual)
        chaski_fail(line, "%s is null, expected \"%s\"", text, expected);
    else if (chaski_strcmp(actual, expected) != 0)
        chaski_fail(line, "%s is \"%s\", expected \"%s\"", text, actual, expected);
}

static void chaski_check_bytes(int line, const char *text, const char *actual,
                               const char *expected, __SIZE_TYPE__ size)
{
    __SIZE_TYPE__ at;

    if (!actual)
        chaski_fail(line, "%s is null, expected %zu bytes", text, size);
    for (at = 0; at < size; at++)
        if (actual[at] != expected[at])
            chaski_fail(line, "byte %zu of %s is 0x%02x, expected 0x%02x", at, text,
                        actual[at] & 0xff, expected[at] & 0xff);
}

static void chaski_check_file(int line, const char *text, int file, const char *expected,
                              __SIZE_TYPE__ size, int is_all)
{
    char *actual = (char *)chaski_calloc(size + 256, 1);
    __SIZE_TYPE__ length, same = 0;

    chaski_fflush(0);
    length = (__SIZE_TYPE__)chaski_pread(file, actual, is_all ? size + 255 : size, 0);
    while (same < size && actual[same] == expected[same])
        same++;
    if (same < size || length != size)
        chaski_fail(line, "%s is \"%s\", expected \"%s\"", text, actual, expected);
}

static void chaski_check_printed(int line, const char *expected, __SIZE_TYPE__ size)
{
    chaski_check_file(line, "the output", 1, expected, size, 1);
}
