/* <stdio.h>: formatted output to strings. The `_chk` forms are those of _FORTIFY_SOURCE. */
#include "heap.h"
#include "print.h"

static int print_to_text(char *to, size_t size, const char *format, va_list arguments)
{
    Output output = {.target = to, .capacity = size ? size - 1 : 0};
    int length = print(&output, format, arguments);
    if (size)
        to[output.count < output.capacity ? output.count : output.capacity] = 0;
    return length;
}

static int print_to_heap(char **result, const char *format, va_list arguments)
{
    size_t size = (size_t)print_to_text(NULL, 0, format, arguments) + 1;
    char *text = allocate(size, HEAP_ALIGNMENT, 0);
    if (!text)
        return -1;
    int length = print_to_text(text, size, format, arguments);
    *result = text;
    return length;
}

/* Aborts unless all of the text fits. */
static int print_whole(char *to, size_t room, const char *format, va_list arguments)
{
    int length = print_to_text(to, room, format, arguments);
    if ((size_t)length >= room)
        __chaski_abort();
    return length;
}

static int print_within(char *to, size_t size, size_t room, const char *format, va_list arguments)
{
    if (size > room)
        __chaski_abort();
    return print_to_text(to, size, format, arguments);
}

int sprintf(char *to, const char *format, ...)
    WITH_ARGUMENTS(print_to_text(to, SIZE_MAX, format, arguments))

int snprintf(char *to, size_t size, const char *format, ...)
    WITH_ARGUMENTS(print_to_text(to, size, format, arguments))

int asprintf(char **result, const char *format, ...)
    WITH_ARGUMENTS(print_to_heap(result, format, arguments))

int __sprintf_chk(char *to, int level, size_t room, const char *format, ...)
    WITH_ARGUMENTS(print_whole(to, room, format, arguments))

int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format, ...)
    WITH_ARGUMENTS(print_within(to, size, room, format, arguments))

int __asprintf_chk(char **result, int level, const char *format, ...)
    WITH_ARGUMENTS(print_to_heap(result, format, arguments))

int vsprintf(char *to, const char *format, va_list arguments)
{
    return print_to_text(to, SIZE_MAX, format, arguments);
}

int vsnprintf(char *to, size_t size, const char *format, va_list arguments)
{
    return print_to_text(to, size, format, arguments);
}

int vasprintf(char **result, const char *format, va_list arguments)
{
    return print_to_heap(result, format, arguments);
}

int __vsprintf_chk(char *to, int level, size_t room, const char *format, va_list arguments)
{
    return print_whole(to, room, format, arguments);
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                    va_list arguments)
{
    return print_within(to, size, room, format, arguments);
}

int __vasprintf_chk(char **result, int level, const char *format, va_list arguments)
{
    return print_to_heap(result, format, arguments);
}
