/* <stdio.h>, <fcntl.h> and <stdlib.h>: opening files. */
#include "hosted.h"
#include "text.h"

/* The run has inputs that a real one could not have. */
extern _Noreturn void __chaski_reject(void);

/* The flags of `open` for a mode of `fopen`, or -1. */
static int flags_of_mode(const char *mode)
{
    int flags = *mode == 'r'   ? O_RDONLY
                : *mode == 'w' ? O_WRONLY | O_CREAT | O_TRUNC
                : *mode == 'a' ? O_WRONLY | O_CREAT | O_APPEND
                               : fail_with(EINVAL);
    while (flags >= 0 && *++mode) {
        if (*mode == '+')
            flags = (flags & ~O_ACCMODE) | O_RDWR;
        else if (*mode == 'x')
            flags |= O_EXCL;
    }
    return flags;
}

/* glibc starts at the end for "a", but not for "a+". */
static FILE *positioned(FILE *file, int flags)
{
    if (file && (flags & (O_APPEND | O_ACCMODE)) == (O_APPEND | O_WRONLY))
        stream_of(file)->position = __chaski_stream_size(stream_of(file)->number);
    return file;
}

static FILE *open_file(const char *name, const char *mode)
{
    int flags = flags_of_mode(mode);
    if (flags < 0)
        return NULL;
    return positioned(open_stream(open_node(name, flags, USUAL_CREATION), flags), flags);
}

FILE *__hosted_fopen(const char *name, const char *mode) { return open_file(name, mode); }
FILE *__hosted_fopen64(const char *name, const char *mode) { return open_file(name, mode); }

static FILE *reopen_file(const char *name, const char *mode, FILE *file)
{
    if (!name)
        __chaski_unsupported("freopen without a name");
    Stream *stream = stream_of(file);
    int flags = flags_of_mode(mode);
    int node = flags < 0 ? -1 : open_node(name, flags, USUAL_CREATION);
    if (node < 0) {
        *stream = (Stream){.closed = 1};
        return NULL;
    }
    attach(stream, node, flags, stream->is_file ? stream->descriptor : stream->number);
    return positioned(file, flags);
}

#define FREOPEN(name)                                                                              \
    FILE *name(const char *path, const char *mode, FILE *file)                                     \
    {                                                                                              \
        return reopen_file(path, mode, file);                                                      \
    }

FREOPEN(__hosted_freopen)
FREOPEN(__hosted_freopen64)

FILE *__hosted_fdopen(int descriptor, const char *mode)
{
    int flags = flags_of_mode(mode);
    FILE *file = flags < 0 ? NULL : file_of_descriptor(descriptor);
    if (!file || !stream_of(file)->is_file)
        return file;
    Stream *stream = stream_of(file);
    int reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
    if ((reads && stream->read_error == EBADF) || (writes && stream->is_read_only)) {
        error_number = EINVAL;
        return NULL;
    }
    stream->appends |= (flags & O_APPEND) != 0;
    return positioned(file, flags);
}

#define OPEN(name)                                                                                 \
    int name(const char *path, int flags, ...)                                                     \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int mode = flags & O_CREAT ? va_arg(rest, int) : 0;                                        \
        va_end(rest);                                                                              \
        return open_descriptor(path, flags, mode);                                                 \
    }

OPEN(__hosted_open)
OPEN(__hosted_open64)

enum { AS_CREAT = O_WRONLY | O_CREAT | O_TRUNC };

int __hosted_creat(const char *name, int mode) { return open_descriptor(name, AS_CREAT, mode); }
int __hosted_creat64(const char *name, int mode) { return open_descriptor(name, AS_CREAT, mode); }

static FILE *open_nameless(void)
{
    int path = __chaski_path("/tmp/tmpf", 1);
    return open_stream(path < 0 ? fail_with(-path) : __chaski_new_node(S_IFREG | 0600), O_RDWR);
}

FILE *__hosted_tmpfile(void) { return open_nameless(); }
FILE *__hosted_tmpfile64(void) { return open_nameless(); }

/* The real name is random, so nothing that depends on it may be checked. */
static int open_unique(char *pattern)
{
    enum { LETTERS = 6 };
    static int made;
    size_t length = text_length(pattern);
    if (length < LETTERS || compare_bytes((void *)(pattern + length - LETTERS), (void *)"XXXXXX", LETTERS))
        return fail_with(EINVAL);
    __builtin_memcpy(pattern + length - LETTERS, __chaski_is_perturbed() ? "Zq7Rk" : "b4Xwe", 5);
    pattern[length - 1] = 'a' + made++ % 26;
    int descriptor = open_descriptor(pattern, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (descriptor < 0 && error_number == EEXIST)
        __chaski_reject();
    return descriptor;
}

int __hosted_mkstemp(char *pattern) { return open_unique(pattern); }
int __hosted_mkstemp64(char *pattern) { return open_unique(pattern); }
