/* What the macros of <assert.h> call. */
#include "primitives.h"

void __assert(const char *text, const char *file, int line) { __chaski_assertion_failed(); }

void __assert_fail(const char *text, const char *file, unsigned line, const char *function)
{
    __chaski_assertion_failed();
}

void __assert_perror_fail(int error, const char *file, unsigned line, const char *function)
{
    __chaski_assertion_failed();
}
