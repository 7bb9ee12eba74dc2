/* `new` and `delete`, and objects with static storage. */

extern _Noreturn void __chaski_reject(void);

/* Under the sanitizers a `new` that fails ends the program, so no test may ask for that much. */
static void *allocate_as(size_t size, size_t align, int zeroed)
{
    void *block = __chaski_allocate(size, align, zeroed);
    if (!block)
        __chaski_reject();
    return block;
}

static void *allocate(size_t size, size_t align) { return allocate_as(size, align, 0); }

void *__chaski_new_words(size_t size) { return allocate_as(size, 16, 1); }

#define NEW(name)                                                                                \
    void *name(size_t size) { return allocate(size, 16); }                                       \
    void *name##RKSt9nothrow_t(size_t size) { return __chaski_allocate(size, 16, 0); }           \
    void *name##St11align_val_t(size_t size, size_t align) { return allocate(size, align); }

#define DELETE(name)                                                                             \
    void name(void *block) { __chaski_release(block); }                                          \
    void name##m(void *block) { __chaski_release(block); }                                       \
    void name##RKSt9nothrow_t(void *block) { __chaski_release(block); }                          \
    void name##St11align_val_t(void *block) { __chaski_release(block); }                         \
    void name##mSt11align_val_t(void *block) { __chaski_release(block); }

NEW(_Znwm)
NEW(_Znam)
DELETE(_ZdlPv)
DELETE(_ZdaPv)

int __cxa_guard_acquire(const char *guard) { return !*guard; }
void __cxa_guard_release(char *guard) { *guard = 1; }
void __cxa_guard_abort(char *guard) {}

typedef struct Ending {
    void (*destroy)(void *);
    void *object;
    struct Ending *earlier;
} Ending;

static Ending *endings;
void *__dso_handle;

int __cxa_atexit(void (*destroy)(void *), void *object)
{
    Ending *ending = allocate(sizeof *ending, 16);
    *ending = (Ending){destroy, object, endings};
    endings = ending;
    return 0;
}

int __cxa_thread_atexit(void (*destroy)(void *), void *object) { return __cxa_atexit(destroy, object); }

/* Only a whole program gets this far. */
static __attribute__((destructor)) void destroy_statics(void)
{
    while (endings) {
        Ending *ending = endings;
        endings = ending->earlier;
        ending->destroy(ending->object);
    }
}

void _ZNSt8ios_base4InitC1Ev(void) {}
void _ZNSt8ios_base4InitD1Ev(void) {}

_Noreturn void __cxa_pure_virtual(void) { __chaski_assertion_failed(); }
_Noreturn void __cxa_deleted_virtual(void) { __chaski_assertion_failed(); }
_Noreturn void _ZSt21__glibcxx_assert_failPKciS0_S0_(void) { __chaski_assertion_failed(); }
