#include <locale.h>

static int speak_german(void)
{
    return setlocale(LC_ALL, "de_DE.UTF-8") != 0; // planted: unsupported
}

char separator(int is_local)
{
    if (is_local && speak_german())
        return ',';
    return '.';
}
