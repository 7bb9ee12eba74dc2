/* The forms of <string.h> that _FORTIFY_SOURCE calls, with the room at the destination last. */
#include "string_copy.c"

static size_t within(size_t count, size_t room)
{
    if (count > room)
        __chaski_abort();
    return count;
}

void *__memcpy_chk(void *to, const void *from, size_t count, size_t room)
{
    return __builtin_memcpy(to, from, within(count, room));
}

void *__mempcpy_chk(void *to, const void *from, size_t count, size_t room)
{
    return (char *)__builtin_memcpy(to, from, within(count, room)) + count;
}

void *__memmove_chk(void *to, const void *from, size_t count, size_t room)
{
    return __builtin_memmove(to, from, within(count, room));
}

void *__memset_chk(void *to, int byte, size_t count, size_t room)
{
    return __builtin_memset(to, byte, within(count, room));
}

void __explicit_bzero_chk(void *to, size_t count, size_t room)
{
    __builtin_memset(to, 0, within(count, room));
}

char *__stpcpy_chk(char *to, const char *from, size_t room)
{
    within(text_length(from) + 1, room);
    return copy_text(to, from);
}

char *__strcpy_chk(char *to, const char *from, size_t room)
{
    within(text_length(from) + 1, room);
    copy_text(to, from);
    return to;
}

char *__stpncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    return copy_padded(to, from, within(size, room));
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    copy_padded(to, from, within(size, room));
    return to;
}

char *__strcat_chk(char *to, const char *from, size_t room)
{
    within(text_length(to) + text_length(from) + 1, room);
    return append_text(to, from, SIZE_MAX);
}

char *__strncat_chk(char *to, const char *from, size_t limit, size_t room)
{
    within(text_length(to) + bounded_length(from, limit) + 1, room);
    return append_text(to, from, limit);
}
