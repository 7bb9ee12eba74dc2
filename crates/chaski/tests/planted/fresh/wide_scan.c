#include <stdio.h>
#include <stdlib.h>

static int first_word_length(const char *line)
{
    char *word = NULL;
    int length = 0;
    if (sscanf(line, "%ms%n", &word, &length) != 1) // planted: unsupported
        return 0;
    free(word);
    return length;
}

int classify(const char *line)
{
    if (line[0] == '#')
        return 0;
    int length = first_word_length(line);
    return length > 8 ? 2 : length > 0 ? 1 : -1;
}
