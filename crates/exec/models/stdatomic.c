/* What clang calls for atomic objects that are too large for an instruction, in one thread. */
#include "text.h"

/* Starts a definition whose name the compiler keeps for a builtin. */
#define QUOTED(name) #name
#define BUILTIN(name, Result, ...)                                                                 \
    Result builtin##name(__VA_ARGS__) __asm__(QUOTED(name));                                       \
    Result builtin##name(__VA_ARGS__)

BUILTIN(__atomic_load, void, size_t size, const void *object, void *result, int order)
{
    __builtin_memmove(result, object, size);
}

BUILTIN(__atomic_store, void, size_t size, void *object, const void *value, int order)
{
    __builtin_memmove(object, value, size);
}

BUILTIN(__atomic_exchange, void, size_t size, void *object, const void *value, void *old, int order)
{
    /* `value` and `old` may be the same. */
    char saved[size];
    __builtin_memcpy(saved, object, size);
    __builtin_memmove(object, value, size);
    __builtin_memcpy(old, saved, size);
}

BUILTIN(__atomic_compare_exchange, _Bool, size_t size, void *object, void *expected,
        const void *value, int success_order, int failure_order)
{
    if (compare_bytes(object, expected, size)) {
        __builtin_memmove(expected, object, size);
        return 0;
    }
    __builtin_memmove(object, value, size);
    return 1;
}

BUILTIN(__atomic_is_lock_free, _Bool, size_t size, const void *object)
{
    return size <= 8 && (uintptr_t)object % 8 + size <= 8;
}

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Wide;

BUILTIN(__atomic_load_16, Wide, const Wide *object, int order) { return *object; }
BUILTIN(__atomic_store_16, void, Wide *object, Wide value, int order) { *object = value; }

BUILTIN(__atomic_compare_exchange_16, _Bool, Wide *object, Wide *expected, Wide value,
        int success_order, int failure_order)
{
    if (*object != *expected) {
        *expected = *object;
        return 0;
    }
    *object = value;
    return 1;
}

#define UPDATE(name, updated)                                                                      \
    Wide builtin##name(Wide *, Wide, int) __asm__(QUOTED(name));                                   \
    Wide builtin##name(Wide *object, Wide value, int order)                                        \
    {                                                                                              \
        Wide old = *object;                                                                        \
        *object = updated;                                                                         \
        return old;                                                                                \
    }

UPDATE(__atomic_exchange_16, value)
UPDATE(__atomic_fetch_add_16, old + value)
UPDATE(__atomic_fetch_sub_16, old - value)
UPDATE(__atomic_fetch_and_16, old & value)
UPDATE(__atomic_fetch_or_16, old | value)
UPDATE(__atomic_fetch_xor_16, old ^ value)
UPDATE(__atomic_fetch_nand_16, ~(old & value))
#endif
