/* <stdio.h>: formatted output to streams. The `_chk` forms are those of _FORTIFY_SOURCE. */
#include "print.h"
#include "stream.h"

static int write_printed(void *stream, const char *bytes, size_t count)
{
    return write_bytes(stream, bytes, count);
}

static int print_to_file(FILE *file, const char *format, va_list arguments)
{
    return print(&(Output){.write = write_printed, .target = stream_of(file)}, format, arguments);
}

int printf(const char *format, ...)
    WITH_ARGUMENTS(print_to_file(stdout, format, arguments))

int fprintf(FILE *file, const char *format, ...)
    WITH_ARGUMENTS(print_to_file(file, format, arguments))

int __printf_chk(int level, const char *format, ...)
    WITH_ARGUMENTS(print_to_file(stdout, format, arguments))

int __fprintf_chk(FILE *file, int level, const char *format, ...)
    WITH_ARGUMENTS(print_to_file(file, format, arguments))

int vprintf(const char *format, va_list arguments)
{
    return print_to_file(stdout, format, arguments);
}

int vfprintf(FILE *file, const char *format, va_list arguments)
{
    return print_to_file(file, format, arguments);
}

int __vprintf_chk(int level, const char *format, va_list arguments)
{
    return print_to_file(stdout, format, arguments);
}

int __vfprintf_chk(FILE *file, int level, const char *format, va_list arguments)
{
    return print_to_file(file, format, arguments);
}
