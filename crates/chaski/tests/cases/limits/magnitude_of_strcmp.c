// expect: all covered
// test-contains: (void)distance(
#include <string.h>

/* Only the sign of this result is the same in every build. */
int distance(const char *name)
{
    return strcmp(name[0] == 'z' ? name : "y", "abc");
}
