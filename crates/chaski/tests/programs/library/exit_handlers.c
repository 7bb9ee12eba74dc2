#include <stdio.h>
#include <stdlib.h>

static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }
__attribute__((constructor(200))) static void late(void) { puts("constructor 200"); }
__attribute__((constructor(101))) static void early(void) { atexit(first); }
__attribute__((destructor(101))) static void last(void) { puts("destructor 101"); }
__attribute__((destructor)) static void plain(void) { puts("destructor"); }

int main(void)
{
    atexit(second);
    return 3;
}
