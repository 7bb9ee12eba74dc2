#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static int sign(int order) { return (order > 0) - (order < 0); }

int main(void)
{
    char text[32], padded[6], *rest;
    const char *volatile abc = "abc";
    strncat(strcat(strcpy(text, abc), ",,de;"), "fghij", 2);
    printf("%s %zu %zu %zu\n", text, strlen(text), strspn(text, "cba"), strcspn(text, ";"));
    printf("%s %s %s %s\n", strchr(text, ','), strrchr(text, ','), strstr(text, "de"),
           strpbrk(text, ";e"));
    printf("%d %d %d %d %d\n", sign(strcmp(abc, "abd")), sign(strcmp(abc, "a\xff")),
           strncmp(abc, "abd", 2), strcasecmp(abc, "ABC"), sign(memcmp(abc, "aB", 2)));
    memmove(text + 1, text, strlen(text) + 1);
    for (char *word = strtok(text, ",;"); word; word = strtok(NULL, ",;"))
        puts(word);
    printf("%d %d\n", strncpy(padded, abc, sizeof padded)[5], !memchr(padded, 'd', sizeof padded));
    char *copy = rest = strndup("x=y=z", 3);
    puts(strsep(&rest, "="));
    puts(rest);
    free(copy);

    /* Nothing is touched, so the end of an array will do. */
    char *end = padded + sizeof padded;
    volatile size_t none = 0;
    memcpy(end, abc, none), memset(end, 0, none), strncpy(end, abc, none);
    printf("%d %zu\n", memcmp(end, abc, none), strxfrm(NULL, abc, none));

    wchar_t wide[8];
    wcscat(wcscpy(wide, L"ab"), L"cd");
    printf("%zu %d %ls\n", wcslen(wide), sign(wcscmp(wide, L"b")), wcschr(wide, L'c'));
}
