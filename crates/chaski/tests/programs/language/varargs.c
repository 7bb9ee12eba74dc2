#include <stdarg.h>
#include <stdio.h>

struct mixed { double real; char letter; };
struct large { long numbers[5]; };

static void show(const char *kinds, va_list arguments)
{
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': printf("%d ", va_arg(arguments, int)); break;
        case 'd': printf("%g ", va_arg(arguments, double)); break;
        case 'L': printf("%Lg ", va_arg(arguments, long double)); break;
        case 'm': printf("%c ", va_arg(arguments, struct mixed).letter); break;
        case 'l': printf("%ld ", va_arg(arguments, struct large).numbers[4]); break;
        }
    puts("");
}

static void twice(const char *kinds, ...)
{
    va_list arguments, again;
    va_start(arguments, kinds);
    va_copy(again, arguments);
    show(kinds, arguments);
    show(kinds, again);
    va_end(arguments), va_end(again);
}

int main(void)
{
    struct mixed mixed;
    mixed.real = 1, mixed.letter = 'm';
    twice("idLmliLmiiiid", (char)-1, 2.5f, 3.5L, mixed, (struct large){{[4] = 5}}, 6, 7.5L, mixed, 8,
          9, 10, 11, 12.5);
}
