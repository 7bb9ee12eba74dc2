/* The engine of the `scanf` family. Like glibc it looks only one byte ahead, so what turns out
   not to be part of a number, such as the `e` of "1e+x", stays consumed. */
#include "format.h"
#include "integers.h"
#include "stdlib_strtod.c"
#include "stream.h"

enum { LONGEST_SCANNED_FLOAT = 1000 };

/* Bytes come from `stream` if that is set, and otherwise from `text`. */
typedef struct {
    Stream *stream;
    const char *text;
    Standard standard;
    size_t count;
    /* The value of `count` at which the current field ends. */
    size_t field_end;
} Input;

typedef enum { SCANNED, MISMATCHED, EXHAUSTED } Outcome;

/* The next byte, or EOF at the end of the input or of the field. */
static int peek(Input *input)
{
    if (input->count == input->field_end)
        return EOF;
    if (input->stream)
        return peek_byte(input->stream);
    unsigned char byte = input->text[input->count];
    return byte ? byte : EOF;
}

/* Takes the byte that `peek` gave. */
static void take(Input *input)
{
    if (input->stream)
        take_byte(input->stream);
    input->count++;
}

static int advance(Input *input)
{
    take(input);
    return peek(input);
}

/* glibc reads one byte past a number even where the width ends it. */
static void look_past_field(Input *input)
{
    if (input->stream)
        peek_byte(input->stream);
}

static void skip_spaces(Input *input)
{
    for (int c = peek(input); IS_SPACE(c);)
        c = advance(input);
}

static Outcome scan_literal(Input *input, unsigned char wanted)
{
    int c = peek(input);
    if (c == EOF)
        return EXHAUSTED;
    if (c != wanted)
        return MISMATCHED;
    take(input);
    return SCANNED;
}

/* Reads the lower-case `word` in either case. A byte that differs is consumed too. */
static int scan_word(Input *input, const char *word)
{
    for (; *word; word++) {
        int c = peek(input);
        if (c == EOF)
            return 0;
        take(input);
        if (TO_LOWER(c) != *word)
            return 0;
    }
    return 1;
}

/* Reads a leading 0 and the letter of a prefix, and returns the base that holds after them. */
static unsigned scan_base(Input *input, Integer *integer, unsigned base)
{
    if (base == 8 || base == 10)
        return base;
    if (peek(input) != '0')
        return base ? base : 10;
    integer->digits = 1;
    int c = advance(input);
    if (base != 2 && IS_FOLDED(c, 'x')) {
        take(input);
        return 16;
    }
    if ((base == 2 || (base == 0 && input->standard == SINCE_C23)) && IS_FOLDED(c, 'b')) {
        take(input);
        return 2;
    }
    return base ? base : 8;
}

static Outcome scan_integer(Input *input, void *to, Size size, unsigned base, int is_signed)
{
    Integer integer = {0};
    int c = peek(input);
    if (c == '-')
        integer.negative = 1;
    if (IS_SIGN(c))
        take(input);
    base = scan_base(input, &integer, base);
    c = peek(input);
    for (unsigned digit; (digit = digit_value(c, base)) < base; c = advance(input))
        append_digit(&integer, digit, base);
    look_past_field(input);
    if (!integer.digits)
        return MISMATCHED;
    size_t bytes = size == SIZE_LONGEST ? sizeof(long long) : sizeof(long);
    long long value =
        is_signed ? signed_value(&integer, bytes) : (long long)unsigned_value(&integer, bytes);
    if (to)
        store_integer(to, size, value);
    return SCANNED;
}

static Outcome scan_pointer(Input *input, void *to)
{
    if (peek(input) != '(' || input->field_end - input->count < 5)
        return scan_integer(input, to, SIZE_LONG, 16, 0);
    for (const char *rest = "(nil)"; *rest; rest++) {
        int c = peek(input);
        if (TO_LOWER(c) != *rest)
            return MISMATCHED;
        take(input);
    }
    if (to)
        *(void **)to = NULL;
    return SCANNED;
}

/* The text of a float, as far as it has been read. */
typedef struct {
    int length;
    char bytes[LONGEST_SCANNED_FLOAT + 1];
} Numeral;

/* Moves `c` from the input to the numeral, and peeks at the next byte. */
static int keep(Input *input, Numeral *numeral, int c)
{
    if (numeral->length == LONGEST_SCANNED_FLOAT)
        __chaski_unsupported("scanning a float of more than 1000 characters");
    numeral->bytes[numeral->length++] = c;
    return advance(input);
}

/* Returns whether there were any digits. */
static int keep_digits(Input *input, Numeral *numeral, int hexadecimal)
{
    int before = numeral->length;
    for (int c = peek(input); hexadecimal ? IS_HEX_DIGIT(c) : IS_DIGIT(c);)
        c = keep(input, numeral, c);
    return numeral->length != before;
}

static int scan_finite(Input *input, Numeral *numeral)
{
    int hexadecimal = 0, has_digits = 0;
    if (peek(input) == '0') {
        int c = keep(input, numeral, '0');
        /* A prefix counts only if the field has room for more. */
        if (IS_FOLDED(c, 'x') && input->field_end - input->count > 1) {
            keep(input, numeral, c);
            hexadecimal = 1;
        } else {
            has_digits = 1;
        }
    }
    has_digits |= keep_digits(input, numeral, hexadecimal);
    int has_point = peek(input) == '.';
    if (has_point) {
        keep(input, numeral, '.');
        has_digits |= keep_digits(input, numeral, hexadecimal);
    }
    int c = peek(input);
    if (has_digits && IS_FOLDED(c, hexadecimal ? 'p' : 'e')) {
        c = keep(input, numeral, c);
        if (IS_SIGN(c))
            keep(input, numeral, c);
        keep_digits(input, numeral, 0);
    }
    /* glibc takes "0x." for zero. */
    return has_digits | (hexadecimal & has_point);
}

static int scan_numeral(Input *input, Numeral *numeral)
{
    int c = peek(input);
    if (IS_SIGN(c))
        c = keep(input, numeral, c);
    if (!IS_FOLDED(c, 'i') && !IS_FOLDED(c, 'n'))
        return scan_finite(input, numeral);

    const char *word = IS_FOLDED(c, 'i') ? "inf" : "nan";
    __builtin_memcpy(numeral->bytes + numeral->length, word, 3);
    numeral->length += 3;
    if (!scan_word(input, word))
        return 0;
    return *word == 'n' || !IS_FOLDED(peek(input), 'i') || scan_word(input, "inity");
}

static Outcome scan_float(Input *input, void *to, Size size)
{
    Numeral numeral;
    numeral.length = 0;
    if (!scan_numeral(input, &numeral))
        return MISMATCHED;
    numeral.bytes[numeral.length] = 0;

    long double discarded;
    if (!to)
        to = &discarded;
    if (size == SIZE_LONGEST)
        *(long double *)to = parse_long_double(numeral.bytes, NULL);
    else if (size == SIZE_LONG)
        *(double *)to = parse_double(numeral.bytes, NULL);
    else
        *(float *)to = parse_float(numeral.bytes, NULL);
    return SCANNED;
}

/* The part of a format between `[` and `]`. */
typedef struct {
    const unsigned char *start, *end;
    int negated;
} Set;

/* Reads the set that follows a `[`; 0 if nothing closes it. */
static int parse_set(Set *set, const char **format)
{
    const char *next = *format;
    set->negated = *next == '^';
    if (set->negated)
        next++;
    set->start = (const void *)next;
    if (*next == ']')
        next++;
    for (; *next != ']'; next++)
        if (!*next)
            return 0;
    set->end = (const void *)next;
    *format = next + 1;
    return 1;
}

/* Has no branch on `c`. */
static int is_in_set(int c, const Set *set)
{
    int found = 0;
    for (const unsigned char *item = set->start; item != set->end; item++) {
        if (*item == '-' && item != set->start && item + 1 != set->end && item[-1] <= item[1])
            found |= IN_RANGE(c, item[-1], item[1]);
        else
            found |= c == *item;
    }
    return found ^ set->negated;
}

/* Reads for `%c`, `%s` or `%[`. */
static Outcome scan_bytes(Input *input, char *to, char letter, const Set *set)
{
    size_t length = 0;
    for (int c = peek(input); c != EOF; c = advance(input), length++) {
        if (letter == 's' ? IS_SPACE(c) : letter == '[' && !is_in_set(c, set))
            break;
        if (to)
            to[length] = c;
    }
    if (length == 0)
        return MISMATCHED;
    if (to && letter != 'c')
        to[length] = 0;
    return SCANNED;
}

static Outcome scan_field(Input *input, void *to, Size size, char letter, const Set *set)
{
    if (peek(input) == EOF)
        return EXHAUSTED;
    switch (letter) {
    case 'd': return scan_integer(input, to, size, 10, 1);
    case 'i': return scan_integer(input, to, size, 0, 1);
    case 'u': return scan_integer(input, to, size, 10, 0);
    case 'o': return scan_integer(input, to, size, 8, 0);
    case 'x': case 'X': return scan_integer(input, to, size, 16, 0);
    case 'p': return scan_pointer(input, to);
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        return scan_float(input, to, size);
    case 'c': case 's': case '[':
        if (size > SIZE_PLAIN)
            __chaski_unsupported("scanning wide characters");
        return scan_bytes(input, to, letter, set);
    case 'b':
        if (input->standard == SINCE_C23)
            return scan_integer(input, to, size, 2, 0);
    }
    __chaski_unsupported("an unknown conversion in a scanf format");
}

/* Carries out the conversion that follows a `%`, and counts it if it assigns. */
static Outcome scan_conversion(Input *input, const char **format, va_list *arguments, int *assigned)
{
    int assigns = **format != '*';
    if (!assigns)
        ++*format;
    size_t width = parse_count(format);
    Size size = parse_size(format);
    char letter = *(*format)++;
    Set set;
    if (!letter || (letter == '[' && !parse_set(&set, format)))
        return MISMATCHED;
    if (letter != 'c' && letter != '[' && letter != 'n')
        skip_spaces(input);
    if (letter == '%')
        return scan_literal(input, '%');

    void *to = assigns ? va_arg(*arguments, void *) : NULL;
    if (assigns && !to)
        __chaski_unsupported("scanning into a null pointer");
    if (letter == 'n') {
        if (to)
            store_integer(to, size, input->count);
        return SCANNED;
    }
    if (width || letter == 'c')
        input->field_end = input->count + (width ? width : 1);
    Outcome outcome = scan_field(input, to, size, letter, &set);
    input->field_end = SIZE_MAX;
    if (assigns && outcome == SCANNED)
        ++*assigned;
    return outcome;
}

/* Returns the number of assignments, or EOF if the input ends before the first. */
static int scan(Input *input, const char *format, va_list given)
{
    va_list arguments;
    va_copy(arguments, given);
    input->field_end = SIZE_MAX;
    int assigned = 0;
    Outcome outcome = SCANNED;
    while (outcome == SCANNED && *format) {
        char directive = *format++;
        if (IS_SPACE(directive))
            skip_spaces(input);
        else if (directive == '%')
            outcome = scan_conversion(input, &format, &arguments, &assigned);
        else
            outcome = scan_literal(input, directive);
    }
    va_end(arguments);
    return outcome == EXHAUSTED && assigned == 0 ? EOF : assigned;
}
