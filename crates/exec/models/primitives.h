/* The types that all models share, and what the interpreter does for them. */

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ssize_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef __WCHAR_TYPE__ wchar_t;
typedef __builtin_va_list va_list;

#define NULL ((void *)0)
#define SIZE_MAX __SIZE_MAX__
#define INT_MAX __INT_MAX__
#define LONG_MAX __LONG_MAX__
#define ULONG_MAX (~0UL)
#define EOF (-1)
#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_copy __builtin_va_copy
#define va_end __builtin_va_end

/* Null if the test case makes this allocation fail, or if the size is huge. A model calls it once
   for each allocation that the program can see, so that failures are counted as in a native run. */
extern void *__chaski_allocate(size_t size, size_t align, int zeroed);
/* Both fault unless the pointer is the start of a live allocation; releasing null does nothing. */
extern void __chaski_release(void *allocation);
extern size_t __chaski_allocation_size(void *allocation);

/* Whether this run should choose differently wherever real libraries differ. */
extern int __chaski_is_perturbed(void);

extern _Noreturn void __chaski_exit(int status);
/* Exits without running destructors. */
extern _Noreturn void __chaski_quit(int status);
extern _Noreturn void __chaski_abort(void);
extern _Noreturn void __chaski_assertion_failed(void);
extern _Noreturn void __chaski_unsupported(const char *what);
/* Faults: the source and destination of a copy overlap. */
extern _Noreturn void __chaski_overlap(void);

/* The number, below 64, of a stream that is not a standard one. Faults if it is null or closed. */
extern int __chaski_stream(const void *file);
/* A byte, or -1 at the end. */
extern int __chaski_stream_get(int stream, long position);
/* Streams 1 and 2 ignore the position. */
extern void __chaski_stream_put(int stream, long position, const void *bytes, size_t count);
extern long __chaski_stream_size(int stream);
extern void __chaski_stream_close(const void *file);

/* As `snprintf`, for one conversion without `*` or a length modifier. */
extern int __chaski_format_double(char *out, size_t capacity, const char *specification, double);
extern int __chaski_format_long_double(char *out, size_t capacity, const char *specification,
                                       long double);
/* As `strtod`, for text that is a number and nothing else. */
extern float __chaski_parse_float(const char *text, size_t length, int *out_of_range);
extern double __chaski_parse_double(const char *text, size_t length, int *out_of_range);
extern long double __chaski_parse_long_double(const char *text, size_t length, int *out_of_range);
