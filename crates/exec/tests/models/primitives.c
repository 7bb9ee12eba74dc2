/* What the interpreter gives the models, done natively. */
#include "harness.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

jmp_buf *ending_jump;
const char *ending;
int exit_status, allocations, failing_allocation;

void *__chaski_allocate(size_t size, size_t align, int zeroed)
{
    if (++allocations == failing_allocation || size >> 32)
        return NULL;
    return memset(memalign(align, size), zeroed ? 0 : '#', size);
}

void __chaski_release(void *block) { free(block); }
size_t __chaski_allocation_size(void *block) { return malloc_usable_size(block); }

int __chaski_is_perturbed(void) { return 0; }

static void end(const char *how)
{
    if (!ending_jump)
        fail(how);
    ending = how;
    longjmp(*ending_jump, 1);
}

void __chaski_exit(int status) { exit_status = status, end("exit"); }
void __chaski_quit(int status) { __chaski_exit(status); }
void __chaski_abort(void) { end("abort"); }
void __chaski_assertion_failed(void) { end("assertion"); }
void __chaski_overlap(void) { end("overlap"); }
void __chaski_unsupported(const char *what) { end(ending_jump ? "unsupported" : what); }

/* The standard streams, and one more that is open at a time. */
static struct {
    char bytes[4096];
    long size;
} streams[4];

int __chaski_stream(const void *file) { return 3; }
long __chaski_stream_size(int stream) { return streams[stream].size; }
void __chaski_stream_close(const void *file) { memset(&streams[3], 0, sizeof streams[3]); }
const char *stream_text(int stream) { return streams[stream].bytes; }

int __chaski_stream_get(int stream, long position)
{
    return position < streams[stream].size ? (unsigned char)streams[stream].bytes[position] : -1;
}

void __chaski_stream_put(int stream, long position, const void *bytes, size_t count)
{
    memcpy(streams[stream].bytes + position, bytes, count);
    if (position + count > streams[stream].size)
        streams[stream].size = position + count;
}

FILE *open_stream(const char *text)
{
    if (on_models) {
        __chaski_stream_put(3, 0, text, strlen(text));
        return (FILE *)&streams[3];
    }
    int descriptor = memfd_create("stream", 0);
    pwrite(descriptor, text, strlen(text), 0);
    return fdopen(descriptor, "r+");
}

int __chaski_format_double(char *out, size_t capacity, const char *specification, double value)
{
    return snprintf(out, capacity, specification, value);
}

int __chaski_format_long_double(char *out, size_t capacity, const char *specification,
                                long double value)
{
    char format[40];
    int letter = strlen(specification) - 1;
    sprintf(format, "%.*sL%s", letter, specification, specification + letter);
    return snprintf(out, capacity, format, value);
}

#define PARSE(Type, name, parse)                                                                   \
    Type __chaski_parse_##name(const char *text, size_t length, int *out_of_range)                 \
    {                                                                                              \
        errno = 0;                                                                                 \
        Type value = parse(strndup(text, length), NULL);                                           \
        *out_of_range = errno == ERANGE;                                                           \
        return value;                                                                              \
    }

PARSE(float, float, strtof)
PARSE(double, double, strtod)
PARSE(long double, long_double, strtold)
