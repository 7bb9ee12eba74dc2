/* <stdlib.h> and <unistd.h>: ending the program. */
#include "primitives.h"

enum { MOST_HANDLERS = 64 };

typedef struct {
    void (*functions[MOST_HANDLERS])(void);
    int count;
} Handlers;

static Handlers exit_handlers, quick_exit_handlers;

static void run_handlers(Handlers *handlers)
{
    while (handlers->count)
        handlers->functions[--handlers->count]();
}

static _Noreturn void exit_now(int status)
{
    exit_handlers.count = 0;
    __chaski_exit(status);
}

void exit(int status)
{
    run_handlers(&exit_handlers);
    exit_now(status);
}

void quick_exit(int status)
{
    run_handlers(&quick_exit_handlers);
    exit_now(status);
}

void _exit(int status) { exit_now(status); }
void _Exit(int status) { exit_now(status); }
void abort(void) { __chaski_abort(); }
