/* stdio.h: unformatted input and output, positions and flags. */
#include "harness.h"

static void read_something(FILE *file)
{
    size_t size = below(6), count = below(4), capacity = size;
    char *buffer = filled(size * count), *line = below(2) ? filled(size) : NULL;
    switch (below(5)) {
    case 0:
        NOTE(LIB(getc)(file));
        break;
    case 1:
        NOTE_AT(buffer, LIB(fgets)(buffer, size * count, file));
        break;
    case 2:
        NOTE(LIB(fread)(buffer, size, count, file));
        break;
    case 3: {
        ssize_t length = LIB(getdelim)(&line, &capacity, *WORD("\n", "\xff"), file);
        /* How far the buffer grows depends on what glibc has read ahead. */
        note("getdelim = %zd, fits %d", length, (ssize_t)capacity > length);
        note_bytes(line, length + 1);
        break;
    }
    case 4:
        if (LIB(fgetc)(file) != EOF)
            NOTE(LIB(ungetc)(ONE_OF(int, 'a', 'z', -2, EOF), file));
        NOTE(LIB(ftell)(file));
        NOTE(LIB(getc)(file));
        /* glibc 2.36 misplaces a relative seek until a read goes beyond what was pushed back. */
        NOTE(LIB(getc)(file));
    }
    note_bytes(buffer, size * count);
}

static void write_something(FILE *file)
{
    /* C requires a seek between reading and writing. */
    LIB(fseek)(file, LIB(ftell)(file), SEEK_SET);
    size_t size = below(3), count = below(3);
    NOTE(LIB(fputc)(ONE_OF(int, 'w', -1, 256 + '\n'), file));
    NOTE(LIB(fputs)(random_text("xy\n", 3), file));
    NOTE(LIB(fwrite)(filled(size * count), size, count, file));
    NOTE(LIB(fflush)(file));
}

static void use_stream(void)
{
    char *text = random_text(below(8) ? "abc\n\xff" : "a", below(8) ? 20 : 300), rest[500];
    FILE *file = open_stream(text);
    fpos_t start;
    LIB(fgetpos)(file, &start);
    note("'%s'", text);
    for (int step = 0; step < 10; step++) {
        long offset = (long)below(16) - 6;
        int origin = below(3);
        switch (below(12)) {
        case 0: write_something(file); break;
        case 1: case 2: NOTE(LIB(fseek)(file, offset, origin)); break;
        case 3: LIB(clearerr)(file); break;
        case 4: NOTE(LIB(fsetpos)(file, &start)); break;
        default: read_something(file);
        }
        note("at %ld, end %d, error %d", LIB(ftell)(file), LIB(feof)(file), LIB(ferror)(file));
    }
    LIB(rewind)(file);
    note_bytes(rest, LIB(fread)(rest, 1, sizeof rest, file));
    NOTE(LIB(fclose)(file));
}

extern FILE *model_stdin, *model_stdout;
void __chaski_stream_put(int stream, long position, const void *bytes, size_t count);

static void use_standard_streams(void)
{
    __chaski_stream_put(0, 0, "x", 1);
    REQUIRE(MODEL(getchar)() == 'x' && MODEL(getchar)() == EOF && MODEL(feof)(model_stdin));
    REQUIRE(MODEL(ungetc)('y', model_stdin) == 'y' && !MODEL(feof)(model_stdin));
    REQUIRE(MODEL(puts)("ab") == 3 && MODEL(putchar)('c') == 'c');
    REQUIRE(!strcmp(stream_text(1), "ab\nc"));
    REQUIRE(MODEL(getc)(model_stdout) == EOF && MODEL(ferror)(model_stdout));
    MODEL(perror)("reading");
    REQUIRE(!strcmp(stream_text(2), "reading: Bad file descriptor\n"));
    REQUIRE(MODEL(fileno)(model_stdout) == 1);
    REQUIRE(MODEL(fclose)(model_stdout) == 0 && MODEL(puts)("late") == EOF);
}

int main(void)
{
    compare(use_stream, 5000);
    use_standard_streams();
}
