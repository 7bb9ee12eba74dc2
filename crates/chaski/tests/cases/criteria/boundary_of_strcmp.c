// gen: -c branch,boundary
// expect: all covered
#include <string.h>

/* Whether `strcmp` gives exactly 1 or -1 depends on the build, which must not cost the branches. */
int command(const char *word)
{
    if (strcmp(word, "stop") == 0) // unknown: any
        return 1;
    return word[0] == 'g' ? 2 : 0;
}
