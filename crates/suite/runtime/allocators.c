static struct chaski_failure *chaski_failures;
struct chaski_failure {
    unsigned long nth;
    struct chaski_failure *next;
};

/* What allocates after the test, such as a coverage tool, must not fail. */
static void chaski_forget_failures(void *unused)
{
    (void)unused;
    chaski_failures = 0;
}

static void chaski_fail_allocation(unsigned long nth)
{
    struct chaski_failure *failure = chaski_calloc(1, sizeof *failure);

    chaski_atexit(chaski_forget_failures, 0, 0);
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

/* Calls from linked files return into the program's own code; the C library's calls do not. */
UNCHECKED static int chaski_linked_call_fails(const char *caller)
{
    extern char chaski_code_start[] __asm__("__executable_start");
    extern char chaski_code_end[] __asm__("_etext");

    return chaski_failures && caller >= chaski_code_start && caller < chaski_code_end &&
           chaski_allocation_fails();
}

void *chaski_linked_malloc(__SIZE_TYPE__) __asm__("malloc");
UNCHECKED void *chaski_linked_malloc(__SIZE_TYPE__ size)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_malloc(size);
}

void *chaski_linked_calloc(__SIZE_TYPE__, __SIZE_TYPE__) __asm__("calloc");
UNCHECKED void *chaski_linked_calloc(__SIZE_TYPE__ count, __SIZE_TYPE__ size)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_calloc(count, size);
}

void *chaski_linked_realloc(void *, __SIZE_TYPE__) __asm__("realloc");
UNCHECKED void *chaski_linked_realloc(void *memory, __SIZE_TYPE__ size)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_realloc(memory, size);
}

void *chaski_linked_aligned_alloc(__SIZE_TYPE__, __SIZE_TYPE__) __asm__("aligned_alloc");
UNCHECKED void *chaski_linked_aligned_alloc(__SIZE_TYPE__ alignment, __SIZE_TYPE__ size)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_aligned_alloc(alignment, size);
}

char *chaski_linked_strdup(const char *) __asm__("strdup");
UNCHECKED char *chaski_linked_strdup(const char *text)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_strdup(text);
}

char *chaski_linked_strndup(const char *, __SIZE_TYPE__) __asm__("strndup");
UNCHECKED char *chaski_linked_strndup(const char *text, __SIZE_TYPE__ size)
{
    if (chaski_linked_call_fails(__builtin_return_address(0)))
        return 0;
    return chaski_strndup(text, size);
}
