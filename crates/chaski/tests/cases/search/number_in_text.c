// gen: --engines fuzz --steps 20000000
// expect: all covered
#include <stdlib.h>
#include <string.h>

int port(const char *option)
{
    if (strncmp(option, "port:", 5) != 0)
        return -1;
    return atoi(option + 5) == 48620 ? 1 : 0;
}
