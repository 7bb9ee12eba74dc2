/* <wchar.h>: wide strings and blocks. */
#include "text.h"

static size_t wide_length(const wchar_t *text, size_t limit)
{
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t wcslen(const wchar_t *text) { return wide_length(text, SIZE_MAX); }
size_t wcsnlen(const wchar_t *text, size_t limit) { return wide_length(text, limit); }

static wchar_t *copy_wide(wchar_t *to, const wchar_t *from, size_t count)
{
    return __builtin_memcpy(to, from, count * sizeof *to);
}

wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count)
{
    return copy_wide(to, from, count);
}

wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count)
{
    return __builtin_memmove(to, from, count * sizeof *to);
}

wchar_t *wmemset(wchar_t *to, wchar_t value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = value;
    return to;
}

wchar_t *wcscpy(wchar_t *to, const wchar_t *from)
{
    return copy_wide(to, from, wide_length(from, SIZE_MAX) + 1);
}

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t size)
{
    size_t length = wide_length(from, size);
    copy_wide(to, from, length);
    __builtin_memset(to + length, 0, (size - length) * sizeof *to);
    return to;
}

static wchar_t *append_wide(wchar_t *to, const wchar_t *from, size_t limit)
{
    size_t length = wide_length(from, limit);
    copy_wide(to + wide_length(to, SIZE_MAX), from, length)[length] = 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from) { return append_wide(to, from, SIZE_MAX); }

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit)
{
    return append_wide(to, from, limit);
}

static int compare_wide(const wchar_t *a, const wchar_t *b, size_t limit, int stops_at_zero)
{
    for (size_t i = 0; i < limit; i++) {
        if (a[i] != b[i])
            return ordering(a[i] < b[i] ? -1 : 1);
        if (stops_at_zero && !b[i])
            break;
    }
    return 0;
}

int wcscmp(const wchar_t *a, const wchar_t *b) { return compare_wide(a, b, SIZE_MAX, 1); }

int wcsncmp(const wchar_t *a, const wchar_t *b, size_t limit)
{
    return compare_wide(a, b, limit, 1);
}

int wmemcmp(const wchar_t *a, const wchar_t *b, size_t count)
{
    return compare_wide(a, b, count, 0);
}

wchar_t *wmemchr(const wchar_t *block, wchar_t wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (block[i] == wanted)
            return (wchar_t *)block + i;
    return NULL;
}

wchar_t *wcschr(const wchar_t *text, wchar_t wanted)
{
    for (; *text != wanted; text++)
        if (!*text)
            return NULL;
    return (wchar_t *)text;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted)
{
    for (size_t i = wide_length(text, SIZE_MAX) + 1; i--;)
        if (text[i] == wanted)
            return (wchar_t *)text + i;
    return NULL;
}
