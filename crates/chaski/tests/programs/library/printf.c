#define _GNU_SOURCE
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int report(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count = vfprintf(stream, format, arguments);
    va_end(arguments);
    return count;
}

int main(void)
{
    char small[6], *made;
    int position;
    printf("[%5d|%-5d|%+d|% d|%05d|%.3d|%.0d]\n", 42, 42, 42, 42, -42, 7, 0);
    printf("%hhd %hu %ld %llu %zu %td %jd\n", 300, 70000, -1L, -1ULL, sizeof small,
           small - (small + 2), INTMAX_MIN);
    printf("%#o %#x %#X %" PRIx64 " %p\n", 8, 255, 255, UINT64_MAX, (void *)0);
    printf("[%c|%3c|%s|%.2s|%*s|%-*.*s] %%%n\n", 'a', 'b', "text", "text", 5, "ab", 4, 1, "cd",
           &position);
    printf("%f %.0f %e %g %G %a %10.3f\n", 1.5, 2.5, 1e-300, 1e5, 1e-5, 0.1, -0.0);
    printf("%f %F %.25Lg %Le\n", INFINITY, NAN, 1.0L / 3, 1e4000L);
    printf("%d %d\n", position, snprintf(NULL, 0, "%s-%d", "ab", 1000));
    printf("%d ", snprintf(small, sizeof small, "%d", 12345678));
    puts(small);
    printf("%d ", asprintf(&made, "%80s|%ls", "", L"wide"));
    fputs(made, stdout);
    free(made);
    putchar('\n');
    fwrite("abcdef", 2, 2, stdout);
    return report(stderr, "%s %d %f %d %d %d %d %d %Lf\n", "many", 1, 2.0, 3, 4, 5, 6, 7, 8.0L);
}
