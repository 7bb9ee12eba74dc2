/* The allocator of <stdlib.h> and <malloc.h>, and the copies that <string.h> makes with it. */
#include "heap.h"
#include "text.h"

/* A size that cannot be allocated if the product overflows. */
static size_t array_size(size_t count, size_t size)
{
    /* Small factors, the usual case, spare the solver a wide multiplication. */
    size_t product;
    if ((count | size) >> 4 * sizeof(size_t) && __builtin_mul_overflow(count, size, &product))
        return SIZE_MAX;
    return count * size;
}

void *malloc(size_t size) { return allocate(size, HEAP_ALIGNMENT, 0); }
void *realloc(void *old, size_t size) { return reallocate(old, size); }
void free(void *block) { __chaski_release(block); }
size_t malloc_usable_size(void *block) { return block ? __chaski_allocation_size(block) : 0; }

void *calloc(size_t count, size_t size)
{
    return allocate(array_size(count, size), HEAP_ALIGNMENT, 1);
}

void *reallocarray(void *old, size_t count, size_t size)
{
    return reallocate(old, array_size(count, size));
}

static int is_power_of_two(size_t value) { return value && !(value & (value - 1)); }

static void *allocate_aligned(size_t align, size_t size)
{
    /* Versions of glibc, and the sanitizers, disagree about these. */
    if (!is_power_of_two(align))
        __chaski_unsupported("an alignment that is not a power of two");
    return allocate(size, align < HEAP_ALIGNMENT ? HEAP_ALIGNMENT : align, 0);
}

void *aligned_alloc(size_t align, size_t size) { return allocate_aligned(align, size); }
void *memalign(size_t align, size_t size) { return allocate_aligned(align, size); }
void *valloc(size_t size) { return allocate_aligned(4096, size); }

int posix_memalign(void **result, size_t align, size_t size)
{
    if (!is_power_of_two(align) || align < sizeof(void *))
        return EINVAL;
    void *block = allocate_aligned(align, size);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

static char *duplicate(const char *text, size_t length)
{
    char *copy = allocate(length + 1, HEAP_ALIGNMENT, 0);
    if (copy) {
        __builtin_memcpy(copy, text, length);
        copy[length] = 0;
    }
    return copy;
}

char *strdup(const char *text) { return duplicate(text, text_length(text)); }

char *strndup(const char *text, size_t limit)
{
    return duplicate(text, bounded_length(text, limit));
}
