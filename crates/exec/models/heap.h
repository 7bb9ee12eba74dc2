/* Allocation, for every model that gives the program memory to free. */
#include "errno.c"
#include "primitives.h"

enum { HEAP_ALIGNMENT = 16 };

static void *allocate(size_t size, size_t align, int zeroed)
{
    void *block = __chaski_allocate(size, align, zeroed);
    if (!block)
        error_number = ENOMEM;
    return block;
}

/* Always moves the block, so that a stale pointer to it is found out. */
static void *reallocate(void *old, size_t size)
{
    if (!old)
        return allocate(size, HEAP_ALIGNMENT, 0);

    size_t old_size = __chaski_allocation_size(old);
    if (size == 0) {
        /* glibc only frees, but the call still counts as an allocation. */
        __chaski_release(__chaski_allocate(0, HEAP_ALIGNMENT, 0));
        __chaski_release(old);
        return NULL;
    }
    void *block = allocate(size, HEAP_ALIGNMENT, 0);
    if (block) {
        __builtin_memcpy(block, old, old_size < size ? old_size : size);
        __chaski_release(old);
    }
    return block;
}
