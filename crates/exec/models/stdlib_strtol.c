/* <stdlib.h> and <inttypes.h>: text to integers. */
#include "integers.h"

/* Whether `text` is 0, the letter, and a digit of `base`. */
static int has_prefix(const char *text, char letter, unsigned base)
{
    return text[0] == '0' && IS_FOLDED(text[1], letter) && digit_value(text[2], base) < base;
}

/* Steps over a prefix, and returns the base that holds after it. */
static unsigned settle_base(const char **text, unsigned base, Standard standard)
{
    if ((base == 0 || base == 16) && has_prefix(*text, 'x', 16)) {
        *text += 2;
        return 16;
    }
    if (standard == SINCE_C23 && (base == 0 || base == 2) && has_prefix(*text, 'b', 2)) {
        *text += 2;
        return 2;
    }
    if (base)
        return base;
    return **text == '0' ? 8 : 10;
}

static void parse_integer(Integer *integer, const char *text, char **end, unsigned base,
                          Standard standard)
{
    if (base == 1 || base > 36) {
        error_number = EINVAL;
        return;
    }
    const char *next = text;
    while (IS_SPACE(*next))
        next++;
    if (*next == '-') {
        integer->negative = 1;
        next++;
    } else if (*next == '+') {
        next++;
    }
    base = settle_base(&next, base, standard);
    for (unsigned digit; (digit = digit_value(*next, base)) < base; next++)
        append_digit(integer, digit, base);
    if (end)
        *end = (char *)(integer->digits ? next : text);
}

static long long parse_signed(const char *text, char **end, int base, Standard standard,
                              size_t size)
{
    Integer integer = {0};
    parse_integer(&integer, text, end, base, standard);
    return signed_value(&integer, size);
}

static unsigned long long parse_unsigned(const char *text, char **end, int base, Standard standard,
                                         size_t size)
{
    Integer integer = {0};
    parse_integer(&integer, text, end, base, standard);
    return unsigned_value(&integer, size);
}

#define STRTOL(name, Type, parse, standard)                                                        \
    Type name(const char *text, char **end, int base)                                              \
    {                                                                                              \
        return parse(text, end, base, standard, sizeof(Type));                                     \
    }

STRTOL(strtol, long, parse_signed, BEFORE_C23)
STRTOL(strtoll, long long, parse_signed, BEFORE_C23)
STRTOL(strtoq, long long, parse_signed, BEFORE_C23)
STRTOL(strtoimax, __INTMAX_TYPE__, parse_signed, BEFORE_C23)
STRTOL(strtoul, unsigned long, parse_unsigned, BEFORE_C23)
STRTOL(strtoull, unsigned long long, parse_unsigned, BEFORE_C23)
STRTOL(strtouq, unsigned long long, parse_unsigned, BEFORE_C23)
STRTOL(strtoumax, __UINTMAX_TYPE__, parse_unsigned, BEFORE_C23)
STRTOL(__isoc23_strtol, long, parse_signed, SINCE_C23)
STRTOL(__isoc23_strtoll, long long, parse_signed, SINCE_C23)
STRTOL(__isoc23_strtoimax, __INTMAX_TYPE__, parse_signed, SINCE_C23)
STRTOL(__isoc23_strtoul, unsigned long, parse_unsigned, SINCE_C23)
STRTOL(__isoc23_strtoull, unsigned long long, parse_unsigned, SINCE_C23)
STRTOL(__isoc23_strtoumax, __UINTMAX_TYPE__, parse_unsigned, SINCE_C23)

int atoi(const char *text) { return parse_signed(text, NULL, 10, BEFORE_C23, sizeof(long)); }
long atol(const char *text) { return parse_signed(text, NULL, 10, BEFORE_C23, sizeof(long)); }
long long atoll(const char *text)
{
    return parse_signed(text, NULL, 10, BEFORE_C23, sizeof(long long));
}
