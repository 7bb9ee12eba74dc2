/* <string.h> and <strings.h>: searching and splitting strings. */
#include "characters.h"
#include "text.h"

static char *find_first(const char *text, char wanted)
{
    for (; *text != wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

static char *find_last(const char *text, char wanted)
{
    const char *found = NULL;
    do {
        if (*text == wanted)
            found = text;
    } while (*text++);
    return (char *)found;
}

char *strchr(const char *text, int wanted) { return find_first(text, wanted); }
char *index(const char *text, int wanted) { return find_first(text, wanted); }
char *strrchr(const char *text, int wanted) { return find_last(text, wanted); }
char *rindex(const char *text, int wanted) { return find_last(text, wanted); }

char *strchrnul(const char *text, int wanted)
{
    while (*text != (char)wanted && *text)
        text++;
    return (char *)text;
}

char *strstr(const char *text, const char *wanted)
{
    size_t length = text_length(wanted);
    for (;; text++) {
        size_t i = 0;
        while (i < length && text[i] == wanted[i])
            i++;
        if (i == length)
            return (char *)text;
        if (!text[i])
            return NULL;
    }
}

char *strcasestr(const char *text, const char *wanted)
{
    size_t length = text_length(wanted);
    for (;; text++) {
        size_t i = 0;
        while (i < length && TO_LOWER(text[i]) == TO_LOWER(wanted[i]))
            i++;
        if (i == length)
            return (char *)text;
        if (!text[i])
            return NULL;
    }
}

/* Has no branch on `c`, so that a set costs the search one choice for each byte of text. */
static int is_member(char c, const char *set, size_t size)
{
    int found = 0;
    while (size--)
        found |= set[size] == c;
    return found;
}

static char *skip_members(const char *text, const char *set)
{
    size_t size = text_length(set);
    while (is_member(*text, set, size))
        text++;
    return (char *)text;
}

/* Stops at the end of the text too, since the terminator of the set counts as a member. */
static char *find_member(const char *text, const char *set)
{
    size_t size = text_length(set) + 1;
    while (!is_member(*text, set, size))
        text++;
    return (char *)text;
}

size_t strspn(const char *text, const char *set) { return skip_members(text, set) - text; }
size_t strcspn(const char *text, const char *set) { return find_member(text, set) - text; }

char *strpbrk(const char *text, const char *set)
{
    char *found = find_member(text, set);
    return *found ? found : NULL;
}

static char *next_token(char *text, const char *separators, char **rest)
{
    char *token = skip_members(text ? text : *rest, separators);
    if (!*token) {
        *rest = token;
        return NULL;
    }
    char *end = find_member(token, separators);
    if (*end)
        *end++ = 0;
    *rest = end;
    return token;
}

char *strtok_r(char *text, const char *separators, char **rest)
{
    return next_token(text, separators, rest);
}

char *strtok(char *text, const char *separators)
{
    static char *rest;
    return next_token(text, separators, &rest);
}

char *strsep(char **rest, const char *separators)
{
    char *field = *rest;
    if (!field)
        return NULL;
    char *end = find_member(field, separators);
    if (*end) {
        *end = 0;
        *rest = end + 1;
    } else {
        *rest = NULL;
    }
    return field;
}
