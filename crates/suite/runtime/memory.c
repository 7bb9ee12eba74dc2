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

static struct chaski_failure *chaski_failures;
struct chaski_failure {
    unsigned long nth;
    struct chaski_failure *next;
};

static void chaski_fail_allocation(unsigned long nth)
{
    struct chaski_failure *failure = chaski_calloc(1, sizeof *failure);

    failure->nth = nth;
    failure->next = chaski_failures;
    chaski_failures = failure;
}

static int chaski_allocation_fails(void)
{
    static unsigned long allocations;
    const struct chaski_failure *failure = chaski_failures;

    allocations += failure != 0;
    while (failure && failure->nth != allocations)
        failure = failure->next;
    if (failure)
        *chaski_errno() = 12; /* ENOMEM */
    return failure != 0;
}

void *chaski_failing_malloc(__SIZE_TYPE__) __asm__("chaski_unit_malloc");
void *chaski_failing_malloc(__SIZE_TYPE__ size)
{
    return chaski_allocation_fails() ? 0 : chaski_malloc(size);
}

void *chaski_failing_calloc(__SIZE_TYPE__, __SIZE_TYPE__) __asm__("chaski_unit_calloc");
void *chaski_failing_calloc(__SIZE_TYPE__ count, __SIZE_TYPE__ size)
{
    return chaski_allocation_fails() ? 0 : chaski_calloc(count, size);
}

void *chaski_failing_realloc(void *, __SIZE_TYPE__) __asm__("chaski_unit_realloc");
void *chaski_failing_realloc(void *memory, __SIZE_TYPE__ size)
{
    return chaski_allocation_fails() ? 0 : chaski_realloc(memory, size);
}

void *chaski_failing_aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__)
    __asm__("chaski_unit_aligned_alloc");
void *chaski_failing_aligned_alloc(__SIZE_TYPE__ alignment, __SIZE_TYPE__ size)
{
    return chaski_allocation_fails() ? 0 : chaski_aligned_alloc(alignment, size);
}

char *chaski_failing_strdup(const char *) __asm__("chaski_unit_strdup");
char *chaski_failing_strdup(const char *text)
{
    return chaski_allocation_fails() ? 0 : chaski_strdup(text);
}

char *chaski_failing_strndup(const char *, __SIZE_TYPE__) __asm__("chaski_unit_strndup");
char *chaski_failing_strndup(const char *text, __SIZE_TYPE__ size)
{
    return chaski_allocation_fails() ? 0 : chaski_strndup(text, size);
}
