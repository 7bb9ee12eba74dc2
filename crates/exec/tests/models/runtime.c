/* The allocator, the ends of a program, locales, mutexes and atomics. */
#include "harness.h"

#include <assert.h>
#include <locale.h>
#include <pthread.h>

static void check_allocator(void)
{
    allocations = 0;
    char *block = MODEL(calloc)(3, 2);
    REQUIRE(!memcmp(block, "\0\0\0\0\0", 6));
    strcpy(block, "hello");
    block = MODEL(realloc)(MODEL(realloc)(block, 100), 3);
    REQUIRE(!memcmp(block, "hel", 3) && allocations == 3);

    failing_allocation = 4;
    REQUIRE(!MODEL(realloc)(block, 5) && *MODEL(__errno_location)() == ENOMEM && block[2] == 'l');
    REQUIRE(!MODEL(realloc)(block, 0) && allocations == 5);
    REQUIRE(!MODEL(calloc)(1UL << 63, 2) && !MODEL(reallocarray)(NULL, 4, 1UL << 62));

    void *aligned;
    REQUIRE(MODEL(posix_memalign)(&aligned, 24, 1) == EINVAL);
    REQUIRE(MODEL(posix_memalign)(&aligned, 256, 1) == 0 && (uintptr_t)aligned % 256 == 0);
    MODEL(free)(aligned);
}

static char handlers_run[8];
static void first(void) { strcat(handlers_run, "1"); }
static void late(void) { strcat(handlers_run, "3"); }
static void second(void) { strcat(handlers_run, "2"), MODEL(atexit)(late); }
static void succeed(void) { _Exit(0); }

static void check_endings(void)
{
    MODEL(atexit)(first);
    MODEL(atexit)(second);
    REQUIRE(ENDS_WITH("exit", MODEL(_Exit)(4)) && exit_status == 4 && !*handlers_run);
    REQUIRE(ENDS_WITH("exit", MODEL(exit)(5)) && exit_status == 5 && !strcmp(handlers_run, "231"));
    REQUIRE(ENDS_WITH("abort", MODEL(abort)()));
    REQUIRE(ENDS_WITH("assertion", MODEL(__assert_fail)("x", "file.c", 1, "f")));
}

static void query_locale(void)
{
    note("%s", LIB(setlocale)((int)below(15) - 1, WORD(NULL, "C", "POSIX")));
    struct lconv *conventions = LIB(localeconv)();
    char **symbol = &conventions->decimal_point;
    for (; symbol <= &conventions->negative_sign; symbol++)
        note("'%s'", *symbol);
    note_bytes(&conventions->int_frac_digits, 14);
}

static void initialise(void) { note("initialises"); }

static void use_mutex(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t mutex;
    int kind = below(3), depth = 0;
    LIB(pthread_mutexattr_init)(&attributes);
    NOTE(LIB(pthread_mutexattr_settype)(&attributes, kind));
    NOTE(LIB(pthread_mutex_init)(&mutex, &attributes));
    for (int step = 0; step < 8; step++) {
        int is_normal = kind == PTHREAD_MUTEX_NORMAL, unlocks = below(2) && (depth || !is_normal);
        int error = unlocks                             ? LIB(pthread_mutex_unlock)(&mutex)
                    : below(2) || (depth && is_normal) ? LIB(pthread_mutex_trylock)(&mutex)
                                                        : LIB(pthread_mutex_lock)(&mutex);
        note("kind %d, unlocks %d: %d", kind, unlocks, error);
        depth += error ? 0 : unlocks ? -1 : 1;
    }
    NOTE(LIB(pthread_mutex_destroy)(&mutex));
    if (!depth)
        note_bytes(&mutex, sizeof mutex);

    pthread_once_t once = PTHREAD_ONCE_INIT;
    NOTE(LIB(pthread_once)(&once, initialise) + LIB(pthread_once)(&once, initialise));
    NOTE(once);
}

_Bool model___atomic_compare_exchange(size_t, void *, void *, const void *, int, int);
void model___atomic_exchange(size_t, void *, const void *, void *, int);
__int128 model___atomic_fetch_add_16(__int128 *, __int128, int);

static void check_atomics(void)
{
    char object[] = "old", other[] = "bad";
    REQUIRE(!model___atomic_compare_exchange(3, object, other, "new", 0, 0));
    REQUIRE(!strcmp(other, "old"));
    REQUIRE(model___atomic_compare_exchange(3, object, other, "new", 0, 0));
    model___atomic_exchange(3, object, other, other, 0);
    REQUIRE(!strcmp(object, "old") && !strcmp(other, "new"));
    __int128 wide = ULONG_MAX;
    REQUIRE(model___atomic_fetch_add_16(&wide, 1, 0) == ULONG_MAX && wide >> 64 == 1);
}

int main(void)
{
    check_allocator();
    check_endings();
    check_atomics();
    compare(query_locale, 100);
    compare(use_mutex, 300);

    /* Only the handler can make this program succeed. */
    MODEL(atexit)(succeed);
    return 1;
}
