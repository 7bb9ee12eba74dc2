#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assertions.h"

static char message[1024];

static const char *unequal(const char *text, intmax_t actual, intmax_t expected)
{
    if (actual == expected)
        return NULL;
    snprintf(message, sizeof message, "%s is %jd, expected %jd", text, actual, expected);
    return message;
}

/* Compares strings if the size is negative. */
static const char *different(const char *text, const char *actual, const char *expected, long size)
{
    if (actual && (size < 0 ? strcmp(actual, expected) : memcmp(actual, expected, size)) == 0)
        return NULL;
    if (!actual)
        snprintf(message, sizeof message, "%s is null, expected \"%s\"", text, expected);
    else
        snprintf(message, sizeof message, "%s is \"%.*s\", expected \"%s\"", text, (int)size, actual,
                 expected);
    return message;
}

static void end_if(const char *failure, const char *file, int line)
{
    if (failure) {
        dprintf(2, "%s:%d: %s\n", file, line, failure);
        dprintf(3, "F");
        exit(1);
    }
}

void chaski_stand_in_equal(const char *file, int line, const char *text, intmax_t actual,
                           intmax_t expected)
{
    end_if(unequal(text, actual, expected), file, line);
}

void chaski_stand_in_same(const char *file, int line, const char *text, const char *actual,
                          const char *expected, long size)
{
    end_if(different(text, actual, expected, size), file, line);
}

static int has_failed;

void chaski_stand_in_report(const char *file, int line, const char *failure)
{
    dprintf(1, "%s:%d: Failure\n%s\n", file, line, failure);
    has_failed = 1;
}

void chaski_stand_in_conclude(const char *name)
{
    dprintf(1, "[%s] %s\n", has_failed ? "  FAILED  " : "       OK ", name);
    has_failed = 0;
}

/* In the place of the C++ file. */
#ifdef CHASKI_GTEST
const char *chaski_gtest_run(const char *name, const char **file, int *line);

const char *chaski_gtest_eq(intmax_t actual, intmax_t expected)
{
    return unequal("actual", actual, expected);
}

const char *chaski_gtest_streq(const char *actual, const char *expected)
{
    return different("actual", actual, expected, -1);
}

const char *chaski_gtest_true(int actual)
{
    return actual ? NULL : "actual is false, expected true";
}

int main(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        const char *file;
        int line;
        const char *failure = chaski_gtest_run(argv[at], &file, &line);

        if (failure)
            chaski_stand_in_report(file, line, failure);
        chaski_stand_in_conclude(argv[at]);
    }
    return 0;
}
#endif
