#include <stdio.h>
#include <stdlib.h>

static void never(void) { fputs("handler\n", stderr); }
__attribute__((destructor)) static void nor_this(void) { fputs("destructor\n", stderr); }

int main(void)
{
    atexit(never);
    _Exit(4);
}
