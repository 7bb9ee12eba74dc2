#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    char key;
    int order;
};

static int by_key(const void *a, const void *b)
{
    return ((const struct entry *)a)->key - ((const struct entry *)b)->key;
}

static void parse(const char *text)
{
    char *end;
    errno = 0;
    long whole = strtol(text, &end, 0);
    printf("%ld +%td %d, ", whole, end - text, errno);
    errno = 0;
    double real = strtod(text, &end);
    printf("%a +%td %d, %ju %a\n", real, end - text, errno, strtoumax(text, NULL, 36),
           strtof(text, NULL));
}

int main(void)
{
    const char *texts[] = {"", " -12z", "0x1.8p1", "0x", "077", "99999999999999999999", "1e999", "inf"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        parse(texts[i]);

    /* The padding of these entries stays uninitialised. */
    struct entry *entries = malloc(5 * sizeof *entries);
    entries = realloc(entries, 20 * sizeof *entries);
    srand(7);
    for (int i = 0; i < 20; i++)
        entries[i].key = rand() % 100, entries[i].order = i;
    struct entry wanted = entries[3];
    qsort(entries, 0, sizeof *entries, by_key);
    qsort(entries, 20, sizeof *entries, by_key);
    for (int i = 0; i < 20; i++)
        printf("%d ", entries[i].key);
    printf("%td\n", (struct entry *)bsearch(&wanted, entries, 20, sizeof wanted, by_key) - entries);
    free(entries);

    int *zeros = calloc(3, sizeof *zeros), *aligned = aligned_alloc(256, 256);
    printf("%d %d %d\n", zeros[2], (int)((uintptr_t)aligned % 256), !calloc(SIZE_MAX, 2));
    printf("%s, %d %ld %d %g\n", strerror(errno), div(-7, 2).rem, labs(-3), atoi("4x"), drand48());
    perror("last");
    free(zeros), free(aligned), free(NULL);
}
