/* <locale.h>. The only locale is "C", and the environment is taken to ask for it. */
#include "errno.c"
#include "string_compare.c"

enum { LOCALE_CATEGORIES = 13, NOT_AVAILABLE = 127 };

/* Laid out as `struct lconv`. */
typedef struct {
    const char *decimal_point;
    const char *other_symbols[9];
    char monetary_rules[14];
} Conventions;

Conventions *localeconv(void)
{
    static Conventions conventions = {".", {[0 ... 8] = ""}, {[0 ... 13] = NOT_AVAILABLE}};
    return &conventions;
}

char *setlocale(int category, const char *name)
{
    if ((unsigned)category >= LOCALE_CATEGORIES) {
        error_number = EINVAL;
        return NULL;
    }
    if (name && *name && compare_text(name, "C") && compare_text(name, "POSIX"))
        __chaski_unsupported("a locale other than \"C\"");
    return "C";
}

/* MB_CUR_MAX */
size_t __ctype_get_mb_cur_max(void) { return 1; }
