/* A word that is copied and then compared. */
// expect: all covered
// gen: --engines fuzz

#include <string.h>

static int same(const char *a, const char *b)
{
    return strlen(a) == strlen(b) && memcmp(a, b, strlen(b)) == 0;
}

static const char *word(const char *text, char *copy)
{
    int length = 0;
    while (*text >= 'a' && *text <= 'z' && length < 15)
        copy[length++] = *text++;
    copy[length] = 0;
    return *text == ':' ? text + 1 : NULL;
}

int directive(const char *text)
{
    char name[16];
    if (!(text = word(text, name)) || !same(name, "pragma"))
        return -1;
    if (!(text = word(text, name)) || !same(name, "diagnostic"))
        return -2;
    return word(text, name) && strcmp(name, "ignored") == 0;
}
