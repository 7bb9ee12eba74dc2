/* The loops over strings that several headers share. */
#include "primitives.h"

static size_t text_length(const char *text)
{
    const char *end = text;
    while (*end)
        end++;
    return end - text;
}

/* The C library takes no null pointer, even for no bytes, and neither does a copy. */
static void require_pointer(const void *pointer)
{
    char nothing;
    __builtin_memcpy(&nothing, pointer, 0);
}

static size_t bounded_length(const char *text, size_t limit)
{
    size_t length = 0;
    if (limit == 0)
        require_pointer(text);
    while (length < limit && text[length])
        length++;
    return length;
}

/* The result of a comparison. Natively only its sign is reliable: glibc gives the difference, the
   sanitizers and the compiler's own folding give 1 or -1. */
static int ordering(int difference)
{
    if (!__chaski_is_perturbed())
        return difference;
    int sign = (difference > 0) - (difference < 0);
    return difference == sign ? 2 * sign : sign;
}

static int compare_bytes(const unsigned char *a, const unsigned char *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

/* Faults unless all `count` bytes exist, as the address sanitizer does even where a function
   stops early. It copies and does not read, so the bytes need not be initialised. */
static void require_bytes(const void *bytes, size_t count)
{
    char last;
    if (count > LONG_MAX)
        count = LONG_MAX;
    if (count)
        __builtin_memcpy(&last, (const char *)bytes + (count - 1), 1);
    else
        require_pointer(bytes);
}
