/* <string.h>: the messages of errors. */
#include "errno.c"
#include "error_messages.h"
#include "text.h"

char *strerror(int number) { return (char *)error_message(number); }

/* Returns whether all of the message fits. */
static int copy_error_message(int number, char *to, size_t size)
{
    const char *message = error_message(number);
    if (!size)
        return 0;
    size_t length = bounded_length(message, size - 1);
    __builtin_memcpy(to, message, length);
    to[length] = 0;
    return !message[length];
}

/* The GNU form, which uses the buffer for unknown errors only. */
char *strerror_r(int number, char *buffer, size_t size)
{
    if (is_known_error(number))
        return (char *)error_messages[number];
    copy_error_message(number, buffer, size);
    return buffer;
}

/* The POSIX form. */
int __xpg_strerror_r(int number, char *buffer, size_t size)
{
    int fits = copy_error_message(number, buffer, size);
    if (!is_known_error(number))
        return EINVAL;
    return fits ? 0 : ERANGE;
}
