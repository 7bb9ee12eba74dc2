/* What the formats of `printf` and `scanf` have in common. */
#include "characters.h"
#include "primitives.h"

/* The size of an argument. As in glibc, `ll` and `L` mean the same. */
typedef enum { SIZE_CHAR, SIZE_SHORT, SIZE_PLAIN, SIZE_LONG, SIZE_LONGEST } Size;

/* Reads a width or precision, which is 0 if absent. */
static int parse_count(const char **format)
{
    int count = 0;
    for (; IS_DIGIT(**format); ++*format) {
        if (count >= INT_MAX / 10)
            __chaski_unsupported("a huge width or precision in a format");
        count = count * 10 + (**format - '0');
    }
    if (**format == '$')
        __chaski_unsupported("positional arguments in a format");
    return count;
}

static Size parse_size(const char **format)
{
    const char *letters = (*format)++;
    switch (*letters) {
    case 'h':
    case 'l':
        if (letters[1] != *letters)
            return *letters == 'h' ? SIZE_SHORT : SIZE_LONG;
        ++*format;
        return *letters == 'h' ? SIZE_CHAR : SIZE_LONGEST;
    case 't':
    case 'z':
        return SIZE_LONG;
    case 'j':
    case 'L':
    case 'q':
        return SIZE_LONGEST;
    default:
        *format = letters;
        return SIZE_PLAIN;
    }
}

static void store_integer(void *to, Size size, long long value)
{
    if (size == SIZE_PLAIN)
        *(int *)to = value;
    else if (size == SIZE_CHAR)
        *(char *)to = value;
    else if (size == SIZE_SHORT)
        *(short *)to = value;
    else if (size == SIZE_LONG)
        *(long *)to = value;
    else
        *(long long *)to = value;
}

/* The body of a variadic function that returns what `call` makes of its `arguments`. */
#define WITH_ARGUMENTS(call)                                                                       \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        int returned = call;                                                                       \
        va_end(arguments);                                                                         \
        return returned;                                                                           \
    }
