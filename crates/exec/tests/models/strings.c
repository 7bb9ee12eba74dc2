/* string.h, strings.h, ctype.h and wchar.h. */
#include "harness.h"

#include <ctype.h>
#include <wchar.h>

int __xpg_strerror_r(int, char *, size_t);
char *__strcpy_chk(char *, const char *, size_t);
char *__strncat_chk(char *, const char *, size_t, size_t);

static const char letters[] = "aaabbAB,[{\xe1";

/* For results whose size depends on the processor. */
#define NOTE_SIGN(expression) ({ int order = expression; NOTE((order > 0) - (order < 0)); })

static void search(void)
{
    char *a = random_text(letters, 10), *b = random_text(letters, 3);
    int c = letters[below(sizeof letters)] + 256 * below(2);
    size_t limit = below(12);
    note("'%s' '%s' %d %zu", a, b, c, limit);
    NOTE(LIB(strlen)(a));
    NOTE(LIB(strcmp)(a, b));
    NOTE(LIB(strcoll)(a, b));
    NOTE(LIB(strncmp)(a, b, limit));
    NOTE(LIB(strcasecmp)(a, b));
    NOTE(LIB(strncasecmp)(a, b, limit));
    NOTE(LIB(strspn)(a, b));
    NOTE(LIB(strcspn)(a, b));
    NOTE_AT(a, LIB(strchr)(a, c));
    NOTE_AT(a, LIB(strrchr)(a, c));
    NOTE_AT(a, LIB(strchrnul)(a, c));
    NOTE_AT(a, LIB(strpbrk)(a, b));
    NOTE_AT(a, LIB(strstr)(a, b));
    NOTE_AT(a, LIB(strcasestr)(a, b));
    NOTE_AT(a, LIB(rawmemchr)(a, 0));

    size_t a_size = strlen(a), b_size = strlen(b), both = a_size < b_size ? a_size : b_size;
    a = exact_copy(a, a_size), b = exact_copy(b, b_size);
    NOTE(LIB(strnlen)(a, a_size));
    NOTE(LIB(strncmp)(a, b, both));
    NOTE_SIGN(LIB(memcmp)(a, b, both));
    NOTE_AT(a, LIB(memchr)(a, c, a_size));
    NOTE_AT(a, LIB(memrchr)(a, c, a_size));
    NOTE_AT(a, LIB(memmem)(a, a_size, b, b_size));
    note("%s", LIB(strndup)(a, a_size));
}

/* Calls with a destination `to` of exactly `size` bytes that starts with `start`. */
#define COPY(size, start, call)                                                                    \
    ({                                                                                             \
        char *to = memcpy(filled(size), start, *start ? strlen(start) + 1 : 0);                    \
        NOTE_AT(to, call);                                                                         \
        note_bytes(to, size);                                                                      \
    })

static void copy(void)
{
    char *from = random_text(letters, 8);
    size_t size = strlen(from) + 1, limit = below(12), least = limit < size ? limit : size - 1;
    COPY(size, "", LIB(strcpy)(to, from));
    COPY(size, "", LIB(stpcpy)(to, from));
    COPY(size, "", LIB(__strcpy_chk)(to, from, size));
    COPY(limit, "", LIB(strncpy)(to, from, limit));
    COPY(limit, "", LIB(stpncpy)(to, from, limit));
    COPY(limit, "", to + LIB(strxfrm)(to, from, limit));
    COPY(size + 2, "xy", LIB(strcat)(to, from));
    COPY(least + 3, "xy", LIB(strncat)(to, from, limit));
    COPY(least + 3, "xy", LIB(__strncat_chk)(to, from, limit, least + 3));
    COPY(size, "", LIB(mempcpy)(to, from, size));
    COPY(size, "", LIB(memccpy)(to, from, 'b', size));
    COPY(4, "xyz", LIB(memmove)(to + 1, to, 3));
    COPY(limit, "", LIB(memset)(to, 256 + 'q', limit));
    note("%s %s", LIB(strdup)(from), LIB(strndup)(from, limit));
}

static void split(void)
{
    char *text = random_text("ab,; ", 12), *separators = random_text(",; ", 3), *rest;
    char *first = strdup(text), *second = strdup(text), *third = strdup(text), *fields = third;
    for (int i = 0; i < 8; i++) {
        NOTE_AT(first, LIB(strtok)(i ? NULL : first, separators));
        NOTE_AT(second, LIB(strtok_r)(i ? NULL : second, separators, &rest));
        NOTE_AT(second, rest);
        NOTE_AT(third, LIB(strsep)(&fields, separators));
    }
    note_bytes(first, strlen(text));
    note_bytes(second, strlen(text));
    note_bytes(third, strlen(text));
}

static void describe_error(void)
{
    int number = below(8) ? below(140) : random_integer();
    size_t size = 1 + below(40);
    char *buffer = filled(size);
    note("%s", LIB(strerror)(number));
    note("%s", LIB(strerror_r)(number, buffer, size));
    NOTE(LIB(__xpg_strerror_r)(number, buffer, size));
    note("%s", buffer);
}

static void classify(void)
{
    int (*functions[])(int) = {
        LIB(isalnum), LIB(isalpha), LIB(isblank), LIB(iscntrl), LIB(isdigit), LIB(isgraph),
        LIB(islower), LIB(isprint), LIB(ispunct), LIB(isspace), LIB(isupper), LIB(isxdigit),
        LIB(isascii), LIB(toascii), LIB(tolower), LIB(toupper),
    };
    for (int c = -128; c < 256; c++) {
        note("%d: %x %d %d", c, (*LIB(__ctype_b_loc)())[c], (*LIB(__ctype_tolower_loc)())[c],
             (*LIB(__ctype_toupper_loc)())[c]);
        for (size_t i = 0; i < COUNT(functions); i++)
            note("%d", functions[i](c));
    }
}

static wchar_t *random_wide_text(void)
{
    size_t length = below(5);
    wchar_t *text = calloc(length + 1, sizeof *text);
    while (length--)
        text[length] = ONE_OF(wchar_t, 'a', 'b', 0x20ac, -5);
    return text;
}

static void wide(void)
{
    wchar_t *a = random_wide_text(), *b = random_wide_text(), c = b[0], to[24];
    size_t limit = below(6);
    NOTE(LIB(wcslen)(a));
    NOTE(LIB(wcsnlen)(a, limit));
    NOTE_SIGN(LIB(wcscmp)(a, b));
    NOTE_SIGN(LIB(wcsncmp)(a, b, limit));
    NOTE_SIGN(LIB(wmemcmp)(a, b, 1));
    NOTE_AT(a, LIB(wcschr)(a, c));
    NOTE_AT(a, LIB(wcsrchr)(a, c));
    NOTE_AT(a, LIB(wmemchr)(a, c, wcslen(a)));
    LIB(wmemset)(to, 0x23232323, COUNT(to));
    LIB(wcsncat)(LIB(wcscat)(LIB(wcscpy)(to, a), b), a, limit);
    LIB(wcsncpy)(to + 16, b, limit);
    LIB(wmemmove)(to + 1, LIB(wmemcpy)(to, b, 1), 3);
    note_bytes(to, sizeof to);
}

int main(void)
{
    compare(search, 5000);
    compare(copy, 1000);
    compare(split, 1000);
    compare(describe_error, 2000);
    compare(classify, 1);
    compare(wide, 1000);

    char text[16] = "abc";
    REQUIRE(ENDS_WITH("overlap", MODEL(strcpy)(text, text)));
    REQUIRE(ENDS_WITH("overlap", MODEL(strncat)(text, text + 1, 1)));
    REQUIRE(ENDS_WITH("abort", MODEL(__strcpy_chk)(text, "abc", 3)));
}
