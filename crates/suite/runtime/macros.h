#ifndef NAN
#define NAN __builtin_nanf("")
#endif

#ifndef INFINITY
#define INFINITY __builtin_inff()
#endif

#define CHECK_INT(actual, expected) chaski_check_int(__LINE__, #actual, actual, expected)
static void chaski_check_int(int, const char *, __INTMAX_TYPE__, __INTMAX_TYPE__);

#define CHECK_UINT(actual, expected) chaski_check_uint(__LINE__, #actual, actual, expected)
static void chaski_check_uint(int, const char *, __UINTMAX_TYPE__, __UINTMAX_TYPE__);

#define CHECK_INT128(actual, expected) chaski_check_int128(__LINE__, #actual, actual, expected)
static void chaski_check_int128(int, const char *, __uint128_t, __uint128_t);

#define UINT128(high, low) ((__uint128_t)(high) << 64 | (low))

static void chaski_check_float(int, const char *, long double, long double, double);

/* Exact: a NaN matches a NaN, and 0.0 does not match -0.0. */
#define CHECK_FLOAT(actual, expected) chaski_check_float(__LINE__, #actual, actual, expected, 0)

/* For results whose last digits depend on the maths library. */
#define CHECK_CLOSE(actual, expected) \
    chaski_check_float(__LINE__, #actual, actual, expected, sizeof(actual) < 8 ? 1e-5 : 1e-9)

static void chaski_check_null(int, const char *, int, int);

#define CHECK_NULL(actual) chaski_check_null(__LINE__, #actual, !(actual), 1)

#define CHECK_NOT_NULL(actual) chaski_check_null(__LINE__, #actual, !(actual), 0)

#define CHECK_POINTER(actual, expected) \
    chaski_check_pointer(__LINE__, #actual, actual, #expected, expected)
static void chaski_check_pointer(int, const char *, const volatile void *, const char *,
                                 const volatile void *);

#define CHECK_TEXT(actual, expected) \
    chaski_check_text(__LINE__, #actual, (const char *)(actual), expected)
static void chaski_check_text(int, const char *, const char *, const char *);

/* The memory starts with the bytes of a literal, its terminator aside. */
#define CHECK_BYTES(actual, expected) \
    chaski_check_bytes(__LINE__, #actual, (const char *)(actual), expected, sizeof expected - 1)
static void chaski_check_bytes(int, const char *, const char *, const char *, __SIZE_TYPE__);

#define CHECK_PRINTED(expected) chaski_check_printed(__LINE__, expected, sizeof expected - 1)
static void chaski_check_printed(int, const char *, __SIZE_TYPE__);

#define STANDARD_INPUT(bytes) chaski_fill(0, bytes, sizeof bytes - 1)
static void chaski_fill(int, const char *, __SIZE_TYPE__);

/* A nameless FILE that holds these bytes, open for update. */
#define STREAM(bytes) chaski_open_stream(bytes, sizeof bytes - 1)
static void *chaski_open_stream(const char *, __SIZE_TYPE__);

/* The stream, open or closed, starts with these bytes. */
#define CHECK_STREAM(stream, expected) \
    chaski_check_stream(__LINE__, #stream, stream, expected, sizeof expected - 1)
static void chaski_check_stream(int, const char *, const void *, const char *, __SIZE_TYPE__);

static void *chaski_allocate(const char *, __SIZE_TYPE__);

/* Zeroed memory from the heap. */
#define ALLOCATE(size) chaski_allocate(0, size)

#define ALLOCATE_ALIGNED(size, alignment) chaski_allocate_aligned(size, alignment)
static void *chaski_allocate_aligned(__SIZE_TYPE__, __SIZE_TYPE__);

#define ALLOCATE_TEXT(text) chaski_allocate(text, sizeof text)

/* Exactly these characters, with no terminator after them. */
#define UNTERMINATED(text) chaski_allocate(text, sizeof text - 1)

/* A valid pointer to no bytes at all. */
#define EMPTY_BUFFER() chaski_empty_buffer()
static void *chaski_empty_buffer(void);

static void chaski_copy(void *, const void *, __SIZE_TYPE__);

#define CLEAR(variable) chaski_copy((void *)&(variable), 0, sizeof(variable))

#define COPY_TEXT(array, text) chaski_copy((void *)(array), text, sizeof text - 1)

/* Puts a pointer where the declared type has none. */
#define STORE_POINTER(base, offset, pointer) \
    chaski_store_pointer((char *)(base) + (offset), __extension__(const void *)(pointer))
static void chaski_store_pointer(void *, const void *);

/* Of the allocations that the code under test asks for, the nth fails, counting from 1. */
#define FAIL_ALLOCATION(nth) chaski_fail_allocation(nth)
static void chaski_fail_allocation(unsigned long);

struct chaski_stub {
    char *answers;
    unsigned long answer_size, answer_count, calls, cut_off_at;
};

/* The stub gives these answers in turn, and then repeats the last. */
#define ANSWER(stub, table) chaski_answer(&stub, table, sizeof *table, sizeof table / sizeof *table)
static void chaski_answer(struct chaski_stub *, void *, unsigned long, unsigned long);

#define CHECK_CALLS(stub, expected) chaski_check_calls(__LINE__, #stub, &stub, expected)
static void chaski_check_calls(int, const char *, const struct chaski_stub *, unsigned long);

static void *chaski_called(struct chaski_stub *, void *);

#define RECORD(stub, log, value) \
    (void)(stub.calls <= sizeof log / sizeof *log && (log[stub.calls - 1] = value, 1))

static void chaski_unexpected(const char *) __attribute__((__noreturn__));

/* What runs: 0 a sanitizer or coverage tool, 1 the code under test but no test, 2 a test. */
static volatile int chaski_phase;

/* The sanitizers may call these functions before they are ready to check them. */
#define UNCHECKED __attribute__((__no_sanitize__("address", "undefined")))

static void (*chaski_real(const char *))(void);

/* Reads of the address take the stub's answers; writes are only recorded. */
#define MAP_REGISTER(stub, address, size) chaski_map_register(&stub, address, size)
static void chaski_map_register(struct chaski_stub *, unsigned long, unsigned long);

#define LAST_WRITTEN(stub) chaski_last_written(&stub)
static unsigned long chaski_last_written(const struct chaski_stub *);

/* The fault shows as a run that uses up this much processor time. */
#define LIMIT_MILLISECONDS(limit) chaski_limit_time(limit)
static void chaski_limit_time(long);

/* Replaces the runner's limit of 10 seconds. */
#define ALLOW_SECONDS(limit) chaski_allow_time(limit)
static void chaski_allow_time(unsigned);

static void chaski_note(long, const void *, __SIZE_TYPE__);

#define NOTE_FLOAT(slot, value) \
    do { \
        __typeof__(value) chaski_noted = value; \
        chaski_note(slot, (const void *)&chaski_noted, sizeof chaski_noted); \
    } while (0)

#define NOTE_INT(slot, value) NOTE_FLOAT(slot, (__uint128_t)(value))

#define NOTE_CALLS(slot, stub) NOTE_INT(slot, stub.calls)

#define NOTE_PRINTED(slot) NOTE_INT(slot, chaski_printed_size())
static long chaski_printed_size(void);

#define LIMIT_OUTPUT() chaski_limit_output()
static void chaski_limit_output(void);

static long chaski_resume[128] __attribute__((__aligned__(16)));

#define CHASKI_MUST_NOT_RETURN(prepare, call, text) \
    do { \
        prepare; \
        if (!chaski_setjmp(chaski_resume)) { \
            (void)(call); \
            chaski_returned(__LINE__, text); \
        } \
    } while (0)
static void chaski_returned(int, const char *);

int chaski_setjmp(long *) __asm__("_setjmp") __attribute__((__returns_twice__));

#define CHECK_EXITS(call, status) \
    CHASKI_MUST_NOT_RETURN(chaski_expect_exit(__LINE__, status), call, #call)
static void chaski_expect_exit(int, int);

#define CHECK_ABORTS(call) CHASKI_MUST_NOT_RETURN(chaski_expect_abort(), call, #call)
static void chaski_expect_abort(void);

/* The call goes on until it calls the stub for the nth time, and is abandoned there. */
#define CHECK_CUT_OFF(call, stub, nth) CHASKI_MUST_NOT_RETURN(stub.cut_off_at = nth, call, #call)
