/* Throwing and catching, and the exception classes that libstdc++ does not define in its headers. */

/* Unwinds to the innermost call that has a landing pad, or aborts. */
extern _Noreturn void __chaski_raise(void);

/* Stands just before the thrown object. */
typedef struct __attribute__((aligned(16))) Exception {
    const Type *type;
    void (*destroy)(void *);
    /* What the handler gets: a part of the object, or the pointer that it holds. */
    char *handed;
    struct Exception *outer;
    int handlers, is_rethrown;
} Exception;

static Exception *in_flight, *caught;
static int uncaught;

void *__cxa_allocate_exception(size_t size)
{
    return (Exception *)__chaski_allocate(sizeof(Exception) + size, 16, 0) + 1;
}

void __cxa_free_exception(Exception *object) { __chaski_release(object - 1); }
void *__chaski_exception(void) { return in_flight; }

_Noreturn void __chaski_resume(Exception *exception)
{
    in_flight = exception;
    __chaski_raise();
}

_Noreturn void __cxa_throw(void *object, const Type *type, void (*destroy)(void *))
{
    Exception *exception = (Exception *)object - 1;
    *exception = (Exception){.type = type, .destroy = destroy, .handed = object};
    uncaught++;
    __chaski_resume(exception);
}

_Noreturn void __cxa_rethrow(void)
{
    if (!caught)
        __chaski_abort();
    caught->is_rethrown = 1;
    uncaught++;
    __chaski_resume(caught);
}

/* Whether a handler of this type, or with null one of any, takes the exception in flight. */
int __chaski_matches(const Type *wanted)
{
    const Type *type = in_flight->type;
    char *object = (char *)(in_flight + 1);

    if (!wanted)
        return 1;
    if (type->kind == KIND(19__pointer) && wanted->kind == KIND(19__pointer)) {
        const PointerType *from = (const PointerType *)type, *to = (const PointerType *)wanted;
        if (from->qualifiers & ~to->qualifiers)
            return 0;
        object = *(char **)object;
        type = from->pointee;
        wanted = to->pointee == &_ZTIv ? type : to->pointee;
    }
    if (!convert(type, wanted, &object))
        return 0;
    in_flight->handed = object;
    return 1;
}

void *__cxa_get_exception_ptr(Exception *exception) { return exception->handed; }

void *__cxa_begin_catch(Exception *exception)
{
    if (exception != caught)
        exception->outer = caught;
    caught = exception;
    exception->handlers++;
    exception->is_rethrown = 0;
    uncaught--;
    return exception->handed;
}

void __cxa_end_catch(void)
{
    Exception *exception = caught;
    if (--exception->handlers > 0)
        return;
    caught = exception->outer;
    if (exception->is_rethrown)
        return;
    if (exception->destroy)
        exception->destroy(exception + 1);
    __chaski_release(exception);
}

int _ZSt19uncaught_exceptionsv(void) { return uncaught; }
_Bool _ZSt18uncaught_exceptionv(void) { return uncaught > 0; }
_Noreturn void _ZSt9terminatev(void) { __chaski_abort(); }
_Noreturn void __cxa_call_unexpected(void *exception) { __chaski_abort(); }

/* A logic_error or a runtime_error. The other classes have only the table. */
typedef struct {
    const void *const *table;
    const char *message;
} Error;

typedef struct {
    const char *data;
    size_t size;
} String;

/* Libraries word their messages differently, so no test may rely on one. */
static const char *unspecified(const void *error)
{
    return __chaski_is_perturbed() ? "" : "a message of the library";
}

static void ignore(void *error) {}
static const char *message_of(const Error *error) { return error->message; }

static void construct(Error *error, const void *const *table, const char *text)
{
    size_t size = 1;
    while (text[size - 1])
        size++;
    *error = (Error){table + 2, __builtin_memcpy(__chaski_allocate(size, 16, 0), text, size)};
}

static _Noreturn void throw_own(const void *const *table)
{
    Error *error = __cxa_allocate_exception(sizeof *error);
    *error = (Error){table + 2, unspecified(error)};
    __cxa_throw(error, table[1], NULL);
}

#define CLASS(name, what)                                                                        \
    const void *const _ZTVSt##name[] = {NULL, &_ZTISt##name, ignore, __chaski_release, what};    \
    void _ZNSt##name##D1Ev(void *error) {}                                                       \
    void _ZNSt##name##D2Ev(void *error) {}                                                       \
    const char *_ZNKSt##name##4whatEv(const Error *error) { return what(error); }

#define DERIVED(name, base, what)                                                                \
    const DerivedType _ZTISt##name = {{KIND(20__si_class), "St" #name}, (const Type *)&_ZTISt##base}; \
    CLASS(name, what)

#define CONSTRUCTORS(name, variant)                                                              \
    void _ZNSt##name##variant##EPKc(Error *error, const char *text)                              \
    {                                                                                            \
        construct(error, _ZTVSt##name, text);                                                    \
    }                                                                                            \
    void _ZNSt##name##variant##ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE(          \
        Error *error, const String *text)                                                        \
    {                                                                                            \
        construct(error, _ZTVSt##name, text->data);                                              \
    }                                                                                            \
    void _ZNSt##name##variant##ERKS_(Error *error, const Error *other)                           \
    {                                                                                            \
        *error = (Error){_ZTVSt##name + 2, other->message};                                      \
    }                                                                                            \
    void _ZNSt##name##variant##EOS_(Error *error, const Error *other)                            \
    {                                                                                            \
        *error = (Error){_ZTVSt##name + 2, other->message};                                      \
    }

#define WITH_MESSAGE(name, base) DERIVED(name, base, message_of) CONSTRUCTORS(name, C1) CONSTRUCTORS(name, C2)

const Type _ZTISt9exception = {KIND(17__class), "St9exception"};
CLASS(9exception, unspecified)
DERIVED(9bad_alloc, 9exception, unspecified)
DERIVED(20bad_array_new_length, 9bad_alloc, unspecified)
DERIVED(8bad_cast, 9exception, unspecified)
DERIVED(10bad_typeid, 9exception, unspecified)
DERIVED(17bad_function_call, 9exception, unspecified)
WITH_MESSAGE(11logic_error, 9exception)
WITH_MESSAGE(16invalid_argument, 11logic_error)
WITH_MESSAGE(12domain_error, 11logic_error)
WITH_MESSAGE(12length_error, 11logic_error)
WITH_MESSAGE(12out_of_range, 11logic_error)
WITH_MESSAGE(13runtime_error, 9exception)
WITH_MESSAGE(11range_error, 13runtime_error)
WITH_MESSAGE(14overflow_error, 13runtime_error)
WITH_MESSAGE(15underflow_error, 13runtime_error)

#define THROWER(function, name) _Noreturn void function(void) { throw_own(_ZTVSt##name); }

THROWER(__cxa_bad_cast, 8bad_cast)
THROWER(__cxa_bad_typeid, 10bad_typeid)
THROWER(__cxa_throw_bad_array_new_length, 20bad_array_new_length)
THROWER(_ZSt16__throw_bad_castv, 8bad_cast)
THROWER(_ZSt17__throw_bad_allocv, 9bad_alloc)
THROWER(_ZSt28__throw_bad_array_new_lengthv, 20bad_array_new_length)
THROWER(_ZSt25__throw_bad_function_callv, 17bad_function_call)
THROWER(_ZSt19__throw_logic_errorPKc, 11logic_error)
THROWER(_ZSt24__throw_invalid_argumentPKc, 16invalid_argument)
THROWER(_ZSt20__throw_domain_errorPKc, 12domain_error)
THROWER(_ZSt20__throw_length_errorPKc, 12length_error)
THROWER(_ZSt20__throw_out_of_rangePKc, 12out_of_range)
THROWER(_ZSt24__throw_out_of_range_fmtPKcz, 12out_of_range)
THROWER(_ZSt21__throw_runtime_errorPKc, 13runtime_error)
THROWER(_ZSt22__throw_overflow_errorPKc, 14overflow_error)
