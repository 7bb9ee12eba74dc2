#include <ctype.h>
#include <stdio.h>

int main(void)
{
    int (*const functions[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                                     islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (int c = EOF; c < 256; c++) {
        for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
            putchar('0' + !!functions[i](c));
        /* As macros, these index the C library's tables. */
        printf(" %d %d %d %d %d\n", isalpha(c), isspace(c), ispunct(c), toupper(c), tolower(c));
    }
}
