/* Copies zeros if there is no source, and nothing if there is no target. */
static void chaski_copy(void *target, const void *source, __SIZE_TYPE__ size)
{
    while (target && size--)
        ((char *)target)[size] = source ? ((const char *)source)[size] : 0;
}

static void chaski_store_pointer(void *target, const void *pointer)
{
    chaski_copy(target, &pointer, sizeof pointer);
}

static void *chaski_allocate(const char *bytes, __SIZE_TYPE__ size)
{
    void *memory = chaski_calloc(size, 1);

    if (!memory)
        chaski_fail(0, "no memory for %zu bytes", size);
    if (bytes)
        chaski_copy(memory, bytes, size);
    return memory;
}

static void *chaski_allocate_aligned(__SIZE_TYPE__ size, __SIZE_TYPE__ alignment)
{
    void *memory = chaski_aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);

    chaski_copy(memory, 0, size);
    return memory;
}

void chaski_poison(void *, __SIZE_TYPE__) __asm__("__asan_poison_memory_region")
    __attribute__((__weak__));

/* AddressSanitizer allows one byte even of malloc(0), so it is told to allow none. */
static void *chaski_empty_buffer(void)
{
    void *memory = chaski_calloc(1, 1);

    if (chaski_poison)
        chaski_poison(memory, 1);
    return memory;
}
