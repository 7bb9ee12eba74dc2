/* <stdio.h>: unformatted output. */
#include "stream.h"
#include "text.h"

static int write_byte(unsigned char byte, FILE *file)
{
    return write_bytes(stream_of(file), &byte, 1) ? EOF : byte;
}

int fputc(int byte, FILE *file) { return write_byte(byte, file); }
int fputc_unlocked(int byte, FILE *file) { return write_byte(byte, file); }
int putc(int byte, FILE *file) { return write_byte(byte, file); }
int putc_unlocked(int byte, FILE *file) { return write_byte(byte, file); }
int _IO_putc(int byte, FILE *file) { return write_byte(byte, file); }
int putchar(int byte) { return write_byte(byte, stdout); }
int putchar_unlocked(int byte) { return write_byte(byte, stdout); }

static int write_text(const char *text, FILE *file)
{
    return write_bytes(stream_of(file), text, text_length(text)) ? EOF : 1;
}

int fputs(const char *text, FILE *file) { return write_text(text, file); }
int fputs_unlocked(const char *text, FILE *file) { return write_text(text, file); }

int puts(const char *text)
{
    size_t length = text_length(text);
    if (write_bytes(stream_of(stdout), text, length) || write_byte('\n', stdout) == EOF)
        return EOF;
    return length + 1;
}

#define FWRITE(name)                                                                               \
    size_t name(const void *from, size_t size, size_t count, FILE *file)                           \
    {                                                                                              \
        return size == 0 || write_bytes(stream_of(file), from, size * count) ? 0 : count;          \
    }

FWRITE(fwrite)
FWRITE(fwrite_unlocked)
