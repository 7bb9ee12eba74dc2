/* <string.h>: measuring, copying and joining strings. `memcpy` faults on most overlaps, which
   leaves the cases that it allows to be tested here. */
#include "text.h"

size_t strlen(const char *text) { return text_length(text); }
size_t strnlen(const char *text, size_t limit) { return bounded_length(text, limit); }

/* Returns the end of the copy. */
static char *copy_text(char *to, const char *from)
{
    size_t length = text_length(from);
    if (to == from)
        __chaski_overlap();
    __builtin_memcpy(to, from, length + 1);
    return to + length;
}

/* Fills `size` bytes, and returns the end of the text in them. */
static char *copy_padded(char *to, const char *from, size_t size)
{
    size_t length = bounded_length(from, size);
    if (size && to == from)
        __chaski_overlap();
    __builtin_memcpy(to, from, length < size ? length + 1 : length);
    __builtin_memset(to + length, 0, size - length);
    return to + length;
}

static char *append_text(char *to, const char *from, size_t limit)
{
    size_t length = bounded_length(from, limit);
    char *end = to;
    for (; *end; end++)
        if (end == from && length)
            __chaski_overlap();
    __builtin_memcpy(end, from, length);
    end[length] = 0;
    return to;
}

char *stpcpy(char *to, const char *from) { return copy_text(to, from); }
char *stpncpy(char *to, const char *from, size_t size) { return copy_padded(to, from, size); }
char *strcat(char *to, const char *from) { return append_text(to, from, SIZE_MAX); }
char *strncat(char *to, const char *from, size_t limit) { return append_text(to, from, limit); }

char *strcpy(char *to, const char *from)
{
    copy_text(to, from);
    return to;
}

char *strncpy(char *to, const char *from, size_t size)
{
    copy_padded(to, from, size);
    return to;
}

size_t strxfrm(char *to, const char *from, size_t size)
{
    size_t length = text_length(from);
    if (size)
        __builtin_memcpy(to, from, length < size ? length + 1 : size);
    return length;
}
