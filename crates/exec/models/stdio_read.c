/* <stdio.h>: unformatted input. */
#include "heap.h"
#include "stream.h"

int fgetc(FILE *file) { return read_byte(stream_of(file)); }
int fgetc_unlocked(FILE *file) { return read_byte(stream_of(file)); }
int getc(FILE *file) { return read_byte(stream_of(file)); }
int getc_unlocked(FILE *file) { return read_byte(stream_of(file)); }
int _IO_getc(FILE *file) { return read_byte(stream_of(file)); }
int getchar(void) { return read_byte(stream_of(stdin)); }
int getchar_unlocked(void) { return read_byte(stream_of(stdin)); }

int ungetc(int byte, FILE *file)
{
    if (byte == EOF)
        return EOF;
    Stream *stream = stream_of(file);
    if (stream->pushed_count == MOST_PUSHED)
        __chaski_unsupported("more than 8 calls to ungetc in a row");
    stream->at_end = 0;
    return stream->pushed[stream->pushed_count++] = byte;
}

static char *read_line(char *line, int size, FILE *file)
{
    Stream *stream = stream_of(file);
    if (size <= 0)
        return NULL;
    int length = 0;
    for (int byte = 0; length < size - 1 && byte != '\n'; line[length++] = byte) {
        byte = read_byte(stream);
        if (byte == EOF) {
            if (length == 0)
                return NULL;
            break;
        }
    }
    line[length] = 0;
    return line;
}

char *fgets(char *line, int size, FILE *file) { return read_line(line, size, file); }
char *fgets_unlocked(char *line, int size, FILE *file) { return read_line(line, size, file); }

char *__fgets_chk(char *line, size_t room, int size, FILE *file)
{
    return read_line(line, size, file);
}

char *gets(char *line)
{
    Stream *stream = stream_of(stdin);
    if (peek_byte(stream) == EOF)
        return NULL;
    char *end = line;
    for (int byte; (byte = read_byte(stream)) != EOF && byte != '\n';)
        *end++ = byte;
    *end = 0;
    return line;
}

static size_t read_items(char *to, size_t size, size_t count, FILE *file)
{
    Stream *stream = stream_of(file);
    size_t total = size * count;
    for (size_t done = 0; done < total; done++) {
        int byte = read_byte(stream);
        if (byte == EOF)
            return done / size;
        to[done] = byte;
    }
    return total ? count : 0;
}

#define FREAD(name)                                                                                \
    size_t name(void *to, size_t size, size_t count, FILE *file)                                   \
    {                                                                                              \
        return read_items(to, size, count, file);                                                  \
    }

FREAD(fread)
FREAD(fread_unlocked)

size_t __fread_chk(void *to, size_t room, size_t size, size_t count, FILE *file)
{
    size_t bytes;
    if (__builtin_mul_overflow(size, count, &bytes) || bytes > room)
        __chaski_abort();
    return read_items(to, size, count, file);
}

/* How many bytes there are up to and including the next delimiter. Reads ahead on a copy. */
static size_t record_length(Stream ahead, unsigned char delimiter)
{
    size_t length = 0;
    for (int byte; (byte = read_byte(&ahead)) != EOF;) {
        length++;
        if (byte == delimiter)
            break;
    }
    return length;
}

/* Grows the buffer of `getline` as glibc does when it has read the whole record ahead. */
static int reserve_record(char **record, size_t *capacity, size_t needed)
{
    enum { FIRST_CAPACITY = 120 };
    int is_new = !*record || *capacity == 0;
    size_t size = is_new ? FIRST_CAPACITY : *capacity;
    if (needed > size)
        size = needed < 2 * size ? 2 * size : needed;
    else if (!is_new)
        return 1;
    char *grown = reallocate(is_new ? NULL : *record, size);
    if (!grown)
        return 0;
    *record = grown;
    *capacity = size;
    return 1;
}

static ssize_t read_record(char **record, size_t *capacity, int delimiter, FILE *file)
{
    Stream *stream = stream_of(file);
    if (!record || !capacity) {
        error_number = EINVAL;
        return -1;
    }
    if (stream->failed)
        return -1;
    size_t length = record_length(*stream, delimiter);
    if (!reserve_record(record, capacity, length + 1) || peek_byte(stream) == EOF)
        return -1;
    char *bytes = *record;
    for (size_t i = 0; i < length; i++)
        bytes[i] = read_byte(stream);
    bytes[length] = 0;
    if (bytes[length - 1] != (char)delimiter)
        stream->at_end = 1;
    return length;
}

#define GETDELIM(name)                                                                             \
    ssize_t name(char **record, size_t *capacity, int delimiter, FILE *file)                       \
    {                                                                                              \
        return read_record(record, capacity, delimiter, file);                                     \
    }

GETDELIM(getdelim)
GETDELIM(__getdelim)

ssize_t getline(char **line, size_t *capacity, FILE *file)
{
    return read_record(line, capacity, '\n', file);
}
