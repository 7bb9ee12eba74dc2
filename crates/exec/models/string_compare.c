/* <string.h> and <strings.h>: comparing strings. */
#include "characters.h"
#include "text.h"

static int compare_text(const char *first, const char *second)
{
    const unsigned char *a = (const void *)first, *b = (const void *)second;
    for (;; a++, b++) {
        int x = *a, y = *b;
        if (x != y)
            return ordering(x - y);
        if (y == 0)
            return 0;
    }
}

int strcmp(const char *a, const char *b) { return compare_text(a, b); }
int strcoll(const char *a, const char *b) { return compare_text(a, b); }

int strncmp(const char *a, const char *b, size_t limit)
{
    if (limit == 0) {
        require_pointer(a);
        require_pointer(b);
    }
    for (size_t i = 0; i < limit; i++) {
        int x = (unsigned char)a[i], y = (unsigned char)b[i];
        if (x != y)
            return ordering(x - y);
        if (y == 0)
            break;
    }
    return 0;
}

static int compare_folded(const char *a, const char *b, size_t limit)
{
    if (limit == 0) {
        require_pointer(a);
        require_pointer(b);
    }
    for (size_t i = 0; i < limit; i++) {
        int x = (unsigned char)a[i], y = (unsigned char)b[i];
        x = TO_LOWER(x);
        y = TO_LOWER(y);
        if (x != y)
            return ordering(x - y);
        if (y == 0)
            break;
    }
    return 0;
}

int strcasecmp(const char *a, const char *b) { return compare_folded(a, b, SIZE_MAX); }
int strncasecmp(const char *a, const char *b, size_t limit) { return compare_folded(a, b, limit); }
