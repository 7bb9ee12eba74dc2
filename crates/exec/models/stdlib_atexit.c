/* <stdlib.h>: registering exit handlers. */
#include "stdlib_exit.c"

static int add_handler(Handlers *handlers, void (*function)(void))
{
    if (handlers->count == MOST_HANDLERS)
        __chaski_unsupported("more than 64 exit handlers");
    handlers->functions[handlers->count++] = function;
    return 0;
}

int atexit(void (*function)(void)) { return add_handler(&exit_handlers, function); }
int at_quick_exit(void (*function)(void)) { return add_handler(&quick_exit_handlers, function); }

/* For a program that ends by returning from `main`. */
static __attribute__((destructor)) void run_pending_handlers(void) { run_handlers(&exit_handlers); }
