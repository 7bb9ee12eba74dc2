// expect: all covered
// test-contains: greet("name"
// test-lacks: \x01
#include <string.h>

int greet(const char *name, int loudly) { return loudly ? 2 * (int)strlen(name) : name[0]; }

int same(const char *a, const char *b)
{
    if (a[0] != 0 && strcmp(a, b) == 0)
        return 1;
    return 0;
}
