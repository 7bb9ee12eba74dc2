/* <string.h> and <strings.h>: blocks of memory. */
#include "text.h"

void *memcpy(void *to, const void *from, size_t count) { return __builtin_memcpy(to, from, count); }

void *memmove(void *to, const void *from, size_t count)
{
    return __builtin_memmove(to, from, count);
}

void *memset(void *to, int byte, size_t count) { return __builtin_memset(to, byte, count); }
void bcopy(const void *from, void *to, size_t count) { __builtin_memmove(to, from, count); }
void bzero(void *to, size_t count) { __builtin_memset(to, 0, count); }
void explicit_bzero(void *to, size_t count) { __builtin_memset(to, 0, count); }

void *mempcpy(void *to, const void *from, size_t count)
{
    return (char *)__builtin_memcpy(to, from, count) + count;
}

static int compare_blocks(const void *a, const void *b, size_t count)
{
    require_bytes(a, count);
    require_bytes(b, count);
    return ordering(compare_bytes(a, b, count));
}

int memcmp(const void *a, const void *b, size_t count) { return compare_blocks(a, b, count); }
int bcmp(const void *a, const void *b, size_t count) { return compare_blocks(a, b, count); }

static void *find_byte(const unsigned char *bytes, unsigned char wanted, size_t count)
{
    if (count == 0)
        require_pointer(bytes);
    for (size_t i = 0; i < count; i++)
        if (bytes[i] == wanted)
            return (void *)(bytes + i);
    return NULL;
}

void *memchr(const void *bytes, int wanted, size_t count)
{
    return find_byte(bytes, wanted, count);
}

void *rawmemchr(const void *bytes, int wanted) { return find_byte(bytes, wanted, SIZE_MAX); }

void *memrchr(const void *block, int wanted, size_t count)
{
    const unsigned char *bytes = block;
    if (count == 0)
        require_pointer(block);
    while (count--)
        if (bytes[count] == (unsigned char)wanted)
            return (void *)(bytes + count);
    return NULL;
}

void *memccpy(void *to, const void *from, int last, size_t count)
{
    const char *found = find_byte(from, last, count);
    if (found)
        count = found + 1 - (const char *)from;
    __builtin_memcpy(to, from, count);
    return found ? (char *)to + count : NULL;
}

void *memmem(const void *block, size_t size, const void *wanted, size_t wanted_size)
{
    const unsigned char *bytes = block;
    require_bytes(bytes, size);
    require_bytes(wanted, wanted_size);
    for (size_t start = 0; start + wanted_size <= size; start++)
        if (compare_bytes(bytes + start, wanted, wanted_size) == 0)
            return (void *)(bytes + start);
    return NULL;
}
