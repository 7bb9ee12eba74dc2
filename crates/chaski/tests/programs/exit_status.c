// Only the low byte of the status reaches the shell.
// flags: -DSTATUS=259
#include <stdio.h>
#include <stdlib.h>

static void leave(void)
{
    printf("no line break");
    exit(STATUS);
}

int main(void)
{
    leave();
}
