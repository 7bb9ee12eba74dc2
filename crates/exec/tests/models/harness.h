/* A scenario draws inputs, calls `LIB(function)` and notes what it sees. It runs twice from each
   seed, once on glibc and once on the models, and must note the same both times. */
#include <errno.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int on_models;

#define MODEL(name) ({ extern __typeof__(name) model_##name; &model_##name; })
/* Looked up, because the address sanitizer would put its own versions in between. */
#define GLIBC(name) \
    ({ static void *at; (__typeof__(&name))(at ? at : (at = find_in_glibc(#name))); })
#define LIB(name) (on_models ? MODEL(name) : GLIBC(name))
#define LIB_ERRNO (*LIB(__errno_location)())

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(Type, ...) ({ Type items[] = {__VA_ARGS__}; items[below(COUNT(items))]; })
#define WORD(...) ONE_OF(const char *, __VA_ARGS__)

void *find_in_glibc(const char *name);
void compare(void (*scenario)(void), int seeds);

void note(const char *format, ...);
void note_bytes(const void *bytes, size_t count);
#define NOTE(expression) note("%s = %ld", #expression, (long)(expression))
/* Where a pointer lies in `base`, or -1 for null. */
#define NOTE_AT(base, pointer) ({ char *at = (void *)(pointer); \
                                  note("%s at %ld", #pointer, at ? at - (char *)(base) : -1); })

uint64_t random_bits(void);
size_t below(size_t limit);
/* Often at an edge of some integer type. */
long random_integer(void);
long double random_float(void);

/* These have exactly the size that they need, so that the sanitizer sees any overrun. */
char *filled(size_t size);
char *exact_copy(const void *bytes, size_t size);
char *random_text(const char *alphabet, size_t longest);
/* A number in any notation of C, often broken. */
char *random_numeral(void);

/* A stream that holds `text`, for whichever library is in use. */
FILE *open_stream(const char *text);
/* What has been written to one of the models' streams. */
const char *stream_text(int stream);

/* Whether the models end the program in `call` with this primitive. */
#define ENDS_WITH(primitive, call) \
    (setjmp(*(ending_jump = &(jmp_buf){0})) ? !strcmp(ending, primitive) : ((call), 0))
#define REQUIRE(condition) ((condition) ? (void)(ending_jump = NULL) : fail(#condition))
extern jmp_buf *ending_jump;
extern const char *ending;
extern int exit_status, allocations, failing_allocation;
_Noreturn void fail(const char *why);
