/* The printf and scanf families. */
#include "harness.h"

#include <wchar.h>

int __sprintf_chk(char *, int, size_t, const char *, ...);
int __isoc99_sscanf(const char *, const char *, ...), __isoc99_fscanf(FILE *, const char *, ...);
int __isoc23_sscanf(const char *, const char *, ...);

static void print_everywhere(const char *format, ...)
{
    size_t size = below(24);
    char whole[12000], *part = filled(size), *allocated;
    va_list arguments;
#define PRINT(call) (va_start(arguments, format), LIB_ERRNO = 2, NOTE(call), va_end(arguments))
    PRINT(LIB(vsprintf)(whole, format, arguments));
    PRINT(LIB(vsnprintf)(part, size, format, arguments));
    PRINT(LIB(vasprintf)(&allocated, format, arguments));
    note("%s|%s", whole, allocated);
    note_bytes(part, size);
}

static void print(void)
{
    const char *letter = WORD("d", "d", "i", "u", "o", "x", "X", "c", "s", "s", "p", "f", "e", "g",
                              "G", "a", "%", "m", "lc", "ls");
    int is_integer = strchr("diuoxX", *letter) != NULL, is_float = strchr("fegGa", *letter) != NULL;
    const char *size = is_integer ? WORD("", "", "hh", "h", "l", "ll", "z", "j", "t", "L", "q")
                       : is_float ? WORD("", "l", "L")
                                  : "";
    const char *flags = random_text(*letter == 'm' ? "-0" : "-+ #0'", 3);
    const char *width = WORD("", "", "1", "7", "30", "100", "*");
    const char *precision = WORD("", "", ".", ".0", ".1", ".6", ".25", ".*");
    /* Conversions that print nothing take the arguments that no `*` does. */
    int stars[2] = {0}, used = 2;
    if (precision[0] && precision[1] == '*')
        stars[--used] = (int)below(12) - 3;
    if (*width == '*')
        stars[--used] = (int)below(24) - 12;
    char format[64];
    sprintf(format, "<%.*s%%%s%s%s%s%s>", 4 * used, "%.0d%.0d", flags, width, precision, size,
            letter);
    note("%s %d %d", format, stars[0], stars[1]);

#define PRINT_VALUE(value) print_everywhere(strdup(format), stars[0], stars[1], value)
    if (is_float && *size == 'L')
        PRINT_VALUE(random_float());
    else if (is_float)
        PRINT_VALUE((double)random_float());
    else if (*letter == 's')
        PRINT_VALUE(below(8) ? random_text("ab%\xe9", 9) : NULL);
    else if (*letter == 'l')
        PRINT_VALUE(letter[1] == 'c' ? 'w' : ONE_OF(long, (long)L"", (long)L"wide text", 0));
    else
        PRINT_VALUE(random_integer());
}

static void print_several(void)
{
    char text[200], *unterminated = exact_copy("abc", 3), byte;
    long count;
    int length = LIB(sprintf)(text, "%.3s%hhn %d %g %Lg %s%ln%%", unterminated, &byte, 7, 0.25,
                              1e100L, "end", &count);
    note("%s %d %d %ld", text, length, byte, count);
    NOTE(LIB(snprintf)(NULL, 0, "%5d", 1));
    FILE *file = open_stream("");
    NOTE(LIB(fprintf)(file, "%-70s|%c", "padded", '!'));
    LIB(rewind)(file);
    note("%s", LIB(fgets)(text, sizeof text, file));
    LIB(fclose)(file);
}

/* Appends a directive to the format, and to the input something that might match it. */
static void add_directive(char *format, char *input)
{
    if (below(5) == 0) {
        const char *literal = WORD(" ", "\n", ",", "a", "%%");
        strcat(format, literal);
        strncat(input, below(4) ? literal : " ", 1);
        return;
    }
    const char *letter = WORD("d", "i", "u", "o", "x", "p", "f", "f", "g", "n", "s", "c", "[a-f0]",
                              "[^ ,]", "[]x-]", "[^]1-9]", "[-z-a.]", "[0-1-9]");
    const char *size = strchr("diuoxn", *letter) ? WORD("", "hh", "h", "l", "ll", "z")
                       : strchr("fg", *letter)   ? WORD("", "l", "L")
                                                 : "";
    const char *width = WORD("", "", "", "", "0", "1", "2", "3", "4", "5", "9");
    sprintf(format + strlen(format), "%%%s%s%s%s", below(5) ? "" : "*", width, size, letter);
    strcat(input, below(6) ? random_numeral() : random_text("ab]-, z", 4));
    strcat(input, WORD("", " "));
}

static void scan_from(int uses_stream)
{
    char format[100] = "", input[400] = "", *targets[3];
    for (int directives = 1 + below(3); directives--;)
        add_directive(format, input);
    for (size_t i = 0; i < COUNT(targets); i++)
        targets[i] = filled(strlen(input) + 16);
    note("'%s' from '%s'", format, input);

    if (uses_stream) {
        FILE *file = open_stream(input);
        LIB_ERRNO = 0;
        NOTE(LIB(__isoc99_fscanf)(file, strdup(format), targets[0], targets[1], targets[2]));
        NOTE(LIB(feof)(file));
        NOTE(LIB(ftell)(file));
        LIB(fclose)(file);
    } else {
        NOTE(LIB(__isoc99_sscanf)(strdup(input), strdup(format), targets[0], targets[1],
                                  targets[2]));
    }
    for (size_t i = 0; i < COUNT(targets); i++)
        note_bytes(targets[i], strlen(input) + 16);
}

static void scan_text(void) { scan_from(0); }
static void scan_stream(void) { scan_from(1); }

int main(void)
{
    compare(print, 20000);
    compare(print_several, 1);
    compare(scan_text, 30000);
    compare(scan_stream, 10000);

    char text[16];
    int a, b;
    REQUIRE(MODEL(sprintf)(text, "%#b %B", 5, 2) == 8 && !strcmp(text, "0b101 10"));
    REQUIRE(MODEL(__isoc23_sscanf)("0b11 101", "%i%b", &a, &b) == 2 && a == 3 && b == 5);
    REQUIRE(MODEL(printf)("%s-%d", "out", 1) == 5 && !strcmp(stream_text(1), "out-1"));
    REQUIRE(ENDS_WITH("abort", MODEL(__sprintf_chk)(text, 1, 3, "%d", 100)));
    REQUIRE(ENDS_WITH("unsupported", MODEL(sprintf)(text, "%1$d", 1)));
    REQUIRE(ENDS_WITH("unsupported", MODEL(sprintf)(text, "%")));
}
