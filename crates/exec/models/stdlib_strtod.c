/* <stdlib.h>: text to floats. The syntax is scanned here, where the search sees its branches;
   the host then rounds the value. */
#include "characters.h"
#include "errno.c"
#include "primitives.h"

/* Whether `text` starts with the lower-case `word`, in either case. */
static int starts_with_word(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if (!IS_FOLDED(*text, *word))
            return 0;
    return 1;
}

/* Each `skip_` function returns the end of its part of a number, or `text` if that is absent. */

static const char *skip_digits(const char *text, int hexadecimal)
{
    while (hexadecimal ? IS_HEX_DIGIT(*text) : IS_DIGIT(*text))
        text++;
    return text;
}

static const char *skip_exponent(const char *text, char letter)
{
    if (!IS_FOLDED(*text, letter))
        return text;
    const char *digits = text + 1;
    if (IS_SIGN(*digits))
        digits++;
    const char *end = skip_digits(digits, 0);
    return end == digits ? text : end;
}

static const char *skip_finite(const char *text, int hexadecimal)
{
    const char *end = skip_digits(text, hexadecimal);
    if (*end == '.') {
        end = skip_digits(end + 1, hexadecimal);
        if (end == text + 1)
            return text;
    }
    return end == text ? text : skip_exponent(end, hexadecimal ? 'p' : 'e');
}

static const char *skip_nan_payload(const char *text)
{
    if (*text != '(')
        return text;
    const char *end = text + 1;
    while (IS_DIGIT(*end) | IS_LETTER(*end) | (*end == '_'))
        end++;
    return *end == ')' ? end + 1 : text;
}

static const char *skip_magnitude(const char *text)
{
    if (text[0] == '0' && IS_FOLDED(text[1], 'x')) {
        const char *end = skip_finite(text + 2, 1);
        return end == text + 2 ? text + 1 : end;
    }
    const char *end = skip_finite(text, 0);
    if (end != text)
        return end;
    if (starts_with_word(text, "inf"))
        return text + (starts_with_word(text + 3, "inity") ? 8 : 3);
    return starts_with_word(text, "nan") ? skip_nan_payload(text + 3) : text;
}

/* The length of the number at the start of `text`; 0 if there is none. */
static size_t float_length(const char *text)
{
    const char *magnitude = IS_SIGN(*text) ? text + 1 : text;
    const char *end = skip_magnitude(magnitude);
    return end == magnitude ? 0 : end - text;
}

#define PARSE_FLOAT(name, Type, round)                                                             \
    Type name(const char *text, char **end)                                                        \
    {                                                                                              \
        const char *start = text;                                                                  \
        while (IS_SPACE(*start))                                                                   \
            start++;                                                                               \
        size_t length = float_length(start);                                                       \
        if (end)                                                                                   \
            *end = (char *)(length ? start + length : text);                                       \
        if (!length)                                                                               \
            return 0;                                                                              \
        int out_of_range = 0;                                                                      \
        Type value = round(start, length, &out_of_range);                                          \
        if (out_of_range)                                                                          \
            error_number = ERANGE;                                                                 \
        return value;                                                                              \
    }

static PARSE_FLOAT(parse_float, float, __chaski_parse_float)
static PARSE_FLOAT(parse_double, double, __chaski_parse_double)
static PARSE_FLOAT(parse_long_double, long double, __chaski_parse_long_double)

float strtof(const char *text, char **end) { return parse_float(text, end); }
double strtod(const char *text, char **end) { return parse_double(text, end); }
long double strtold(const char *text, char **end) { return parse_long_double(text, end); }
double atof(const char *text) { return parse_double(text, NULL); }
