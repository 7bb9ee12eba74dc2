// expect: all covered
#include <stdarg.h>

int count_large(const char *kinds, ...)
{
    va_list arguments;
    int large = 0;
    va_start(arguments, kinds);
    for (; *kinds; kinds++) {
        if (*kinds == 'i' && va_arg(arguments, int) > 5000)
            large++;
        if (*kinds == 'd' && va_arg(arguments, double) > 1e6)
            large++;
    }
    va_end(arguments);
    return large == 2 ? -1 : large;
}
