/* The state of open streams. The interpreter holds their bytes. */
#include "errno.c"
#include "primitives.h"

enum { MOST_STREAMS = 64, MOST_PUSHED = 8, STANDARD_STREAMS = 3 };

/* Only the address of one matters. */
typedef struct {
    long opaque;
} FILE;

typedef struct {
    long position;
    int number;
    /* What `ungetc` gave back, to be read last first. */
    int pushed_count;
    unsigned char pushed[MOST_PUSHED];
    char at_end, failed, closed;
    /* It was opened by name, and `number` is then the stream that holds the file's bytes. */
    char is_file, is_read_only, appends, read_error;
    int descriptor;
} Stream;

static FILE standard_files[STANDARD_STREAMS];
static Stream streams[MOST_STREAMS];

FILE *stdin = &standard_files[0];
FILE *stdout = &standard_files[1];
FILE *stderr = &standard_files[2];

static Stream *stream_of(const FILE *file)
{
    int number = file == &standard_files[1]   ? 1
                 : file == &standard_files[2] ? 2
                 : file == &standard_files[0] ? 0
                                              : __chaski_stream(file);
    if (!streams[number].is_file)
        streams[number].number = number;
    return &streams[number];
}

static int refuse(Stream *stream)
{
    stream->failed = 1;
    error_number = stream->read_error ? stream->read_error : EBADF;
    return EOF;
}

/* The byte that `read_byte` would give. */
static int peek_byte(Stream *stream)
{
    if (stream->pushed_count)
        return stream->pushed[stream->pushed_count - 1];
    if (stream->closed | stream->read_error | (stream->number == 1) | (stream->number == 2))
        return refuse(stream);
    if (stream->at_end)
        return EOF;
    int byte = __chaski_stream_get(stream->number, stream->position);
    if (byte == EOF)
        stream->at_end = 1;
    return byte;
}

/* Takes the byte that `peek_byte` gave. */
static void take_byte(Stream *stream)
{
    if (stream->pushed_count)
        stream->pushed_count--;
    else
        stream->position++;
}

static int read_byte(Stream *stream)
{
    int byte = peek_byte(stream);
    if (byte != EOF)
        take_byte(stream);
    return byte;
}

/* Returns 0, or EOF on failure. */
static int write_bytes(Stream *stream, const void *bytes, size_t count)
{
    if (count == 0)
        return 0;
    if (stream->closed | stream->is_read_only | (stream->number == 0))
        return refuse(stream);
    if (stream->appends)
        stream->position = __chaski_stream_size(stream->number);
    __chaski_stream_put(stream->number, stream->position, bytes, count);
    stream->position += count;
    return 0;
}
