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

void exit(int status)
{
    run_handlers(&exit_handlers);
    __chaski_exit(status);
}

void quick_exit(int status)
{
    run_handlers(&quick_exit_handlers);
    __chaski_quit(status);
}

void _exit(int status) { __chaski_quit(status); }
void _Exit(int status) { __chaski_quit(status); }
void abort(void) { __chaski_abort(); }
