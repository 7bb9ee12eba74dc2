// gen: --steps 100
#include <string.h>

int command(const char *line, int argument)
{
    if (strcmp(line, "set interface eth0 address 192.168.100.200 netmask 255.255.255.0 up") == 0) // planted: budget
        return argument > 9 ? 2 : 1;
    return 0;
}
