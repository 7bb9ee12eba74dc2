/* <stdlib.h> and <unistd.h>: ending the program. */
#include "primitives.h"

enum { MOST_HANDLERS = 64 };

typedef struct {
    void (*functions[MOST_HANDLERS])(void);
    int count;
} Handlers;

static Handlers exit_handlers, quick_exit_handlers;

static int add_handler(Handlers *handlers, void (*function)(void))
{
    if (handlers->count == MOST_HANDLERS)
        __chaski_unsupported("more than 64 exit handlers");
    handlers->functions[handlers->count++] = function;
    return 0;
}

static _Noreturn void exit_after(Handlers *handlers, int status)
{
    while (handlers->count)
        handlers->functions[--handlers->count]();
    __chaski_exit(status);
}

int atexit(void (*function)(void)) { return add_handler(&exit_handlers, function); }
int at_quick_exit(void (*function)(void)) { return add_handler(&quick_exit_handlers, function); }
void exit(int status) { exit_after(&exit_handlers, status); }
void quick_exit(int status) { exit_after(&quick_exit_handlers, status); }
void _exit(int status) { __chaski_exit(status); }
void _Exit(int status) { __chaski_exit(status); }
void abort(void) { __chaski_abort(); }
