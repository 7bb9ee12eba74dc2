// gen: --steps 100
#include <string.h>

int command(const char *word, int argument)
{
    static const char *const names[] = {"open", "close", "read", "write", "seek", "truncate",
                                        "rename", "remove", "mount", "unmount", "format", "check"};
    int found = 0;
    while (found < 12 && strcmp(word, names[found]) != 0)
        found++;
    if (found == 11) // planted: budget
        return argument > 9 ? 2 : 1;
    return 0;
}
