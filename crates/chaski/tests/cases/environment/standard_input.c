// expect: all covered
#include <stdio.h>

int confirm(void)
{
    char line[8];
    if (!fgets(line, sizeof line, stdin))
        return -1;
    if (line[0] == 'y' && line[1] == '\n')
        puts("confirmed");
    return 0;
}
