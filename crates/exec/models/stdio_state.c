/* <stdio.h>: the flags, position and lifetime of streams. Nothing is buffered. */
#include "stream.h"

static void clear_flags(Stream *stream) { stream->at_end = stream->failed = 0; }

int feof(FILE *file) { return stream_of(file)->at_end; }
int feof_unlocked(FILE *file) { return stream_of(file)->at_end; }
int ferror(FILE *file) { return stream_of(file)->failed; }
int ferror_unlocked(FILE *file) { return stream_of(file)->failed; }
void clearerr(FILE *file) { clear_flags(stream_of(file)); }
void clearerr_unlocked(FILE *file) { clear_flags(stream_of(file)); }

/* For what has no effect here but to fault on a bad stream. */
static int check_stream(FILE *file)
{
    stream_of(file);
    return 0;
}

int fflush(FILE *file) { return file ? check_stream(file) : 0; }
int fflush_unlocked(FILE *file) { return file ? check_stream(file) : 0; }
void flockfile(FILE *file) { check_stream(file); }
int ftrylockfile(FILE *file) { return check_stream(file); }
void funlockfile(FILE *file) { check_stream(file); }
void setbuf(FILE *file, char *buffer) { check_stream(file); }
void setbuffer(FILE *file, char *buffer, size_t size) { check_stream(file); }
void setlinebuf(FILE *file) { check_stream(file); }

int setvbuf(FILE *file, char *buffer, int mode, size_t size)
{
    enum { BUFFERING_MODES = 3 };
    check_stream(file);
    return (unsigned)mode < BUFFERING_MODES ? 0 : EOF;
}

static int descriptor_of(FILE *file)
{
    Stream *stream = stream_of(file);
    if (stream->is_file)
        return stream->descriptor;
    int number = stream->number;
    if (number >= STANDARD_STREAMS)
        __chaski_unsupported("the descriptor of a stream other than the standard ones");
    return number;
}

int fileno(FILE *file) { return descriptor_of(file); }
int fileno_unlocked(FILE *file) { return descriptor_of(file); }

int fclose(FILE *file)
{
    Stream *stream = stream_of(file);
    if (stream->closed)
        return refuse(stream);
    int is_standard = stream < &streams[STANDARD_STREAMS];
    *stream = (Stream){.closed = is_standard};
    if (!is_standard)
        __chaski_stream_close(file);
    return 0;
}

/* Whether a standard stream has a position depends on how the program was started. */
static Stream *seekable_stream(FILE *file)
{
    Stream *stream = stream_of(file);
    if (stream->number < STANDARD_STREAMS)
        __chaski_unsupported("the position of a standard stream");
    return stream;
}

static long tell(FILE *file)
{
    Stream *stream = seekable_stream(file);
    return stream->position - stream->pushed_count;
}

enum { FROM_START, FROM_CURRENT, FROM_END };

static int seek(FILE *file, long offset, int origin)
{
    Stream *stream = seekable_stream(file);
    unsigned long position = offset;
    if (origin == FROM_CURRENT)
        position += tell(file);
    else if (origin == FROM_END)
        position += __chaski_stream_size(stream->number);
    if ((unsigned)origin > FROM_END || position > LONG_MAX) {
        error_number = EINVAL;
        return -1;
    }
    stream->position = position;
    stream->pushed_count = 0;
    stream->at_end = 0;
    return 0;
}

long ftell(FILE *file) { return tell(file); }
long ftello(FILE *file) { return tell(file); }
long ftello64(FILE *file) { return tell(file); }
int fseek(FILE *file, long offset, int origin) { return seek(file, offset, origin); }
int fseeko(FILE *file, long offset, int origin) { return seek(file, offset, origin); }
int fseeko64(FILE *file, long offset, int origin) { return seek(file, offset, origin); }

void rewind(FILE *file)
{
    seek(file, 0, FROM_START);
    clear_flags(stream_of(file));
}

/* An `fpos_t` starts with its offset. */
static int save_position(FILE *file, long *position)
{
    *position = tell(file);
    return 0;
}

int fgetpos(FILE *file, long *position) { return save_position(file, position); }
int fgetpos64(FILE *file, long *position) { return save_position(file, position); }
int fsetpos(FILE *file, const long *position) { return seek(file, *position, FROM_START); }
int fsetpos64(FILE *file, const long *position) { return seek(file, *position, FROM_START); }
