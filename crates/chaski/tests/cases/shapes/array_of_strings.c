// expect: all covered
// test-contains: "-v"
#include <string.h>

int verbosity(int argc, const char **argv)
{
    int level = 0;
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-v") == 0)
            level++;
    return level == 2 ? 10 : level;
}
