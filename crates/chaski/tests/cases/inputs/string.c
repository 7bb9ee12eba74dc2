// expect: all covered
// test-contains: "--help"
#include <string.h>

int is_help(const char *word)
{
    if (strcmp(word, "--help") == 0)
        return 1;
    return 0;
}
