/* The engine of the `printf` family. */
#include "errno.c"
#include "error_messages.h"
#include "format.h"
#include "text.h"

enum { LONGEST_FIELD = 1 << 20 };

/* Text goes to `write` if that is set; otherwise its first `capacity` bytes go to `target`. */
typedef struct {
    int (*write)(void *target, const char *bytes, size_t count);
    void *target;
    size_t capacity;
    size_t count;
    int failed;
} Output;

/* In the order of `flag_letters`. */
enum { FLAG_LEFT = 1, FLAG_PLUS = 2, FLAG_SPACE = 4, FLAG_ALTERNATE = 8, FLAG_ZERO = 16 };

static const char flag_letters[] = "-+ #0";

typedef struct {
    int flags;
    int width;
    /* Negative if absent. */
    int precision;
    Size size;
    char letter;
} Conversion;

static void emit(Output *output, const char *bytes, size_t count)
{
    if (count == 0)
        return;
    if (output->write) {
        output->failed |= output->write(output->target, bytes, count);
    } else if (output->count < output->capacity) {
        size_t room = output->capacity - output->count;
        char *end = (char *)output->target + output->count;
        __builtin_memmove(end, bytes, count < room ? count : room);
    }
    output->count += count;
}

static void emit_repeated(Output *output, char byte, long count)
{
    enum { RUN = 64 };
    if (count <= 0)
        return;
    char run[RUN];
    __builtin_memset(run, byte, RUN);
    for (; count > 0; count -= RUN)
        emit(output, run, count < RUN ? count : RUN);
}

/* Emit the spaces on each side of `length` bytes. */
static void open_field(Output *output, const Conversion *conversion, long length)
{
    if (conversion->width && !(conversion->flags & FLAG_LEFT))
        emit_repeated(output, ' ', conversion->width - length);
}

static void close_field(Output *output, const Conversion *conversion, long length)
{
    if (conversion->flags & FLAG_LEFT)
        emit_repeated(output, ' ', conversion->width - length);
}

static void emit_field(Output *output, const Conversion *conversion, const char *bytes,
                       size_t count)
{
    open_field(output, conversion, count);
    emit(output, bytes, count);
    close_field(output, conversion, count);
}

/* Writes the digits, of which 0 has none, and returns their number. That comes from comparisons,
   so that no division enters the path condition. */
static int write_digits(char *to, unsigned long long value, unsigned base, char ten)
{
    int count = 0;
    for (unsigned long long power = 1; value >= power; power *= base) {
        count++;
        if (power > ~0ULL / base)
            break;
    }
    for (int i = count; i--; value /= base) {
        int digit = value % base;
        to[i] = '0' + digit + (digit > 9) * (ten - '9' - 1);
    }
    return count;
}

static unsigned base_of(char letter)
{
    return letter == 'o' ? 8 : IS_FOLDED(letter, 'x') ? 16 : IS_FOLDED(letter, 'b') ? 2 : 10;
}

static void print_number(Output *output, const Conversion *conversion, unsigned long long magnitude,
                         char sign)
{
    char letter = conversion->letter, digits[64], prefix[3];
    unsigned base = base_of(letter);
    long count = write_digits(digits, magnitude, base, letter == 'X' ? 'A' : 'a');
    long zeros = (conversion->precision < 0 ? 1 : conversion->precision) - count;
    if (zeros < 0)
        zeros = 0;

    long prefix_length = 0;
    if (sign)
        prefix[prefix_length++] = sign;
    if (conversion->flags & FLAG_ALTERNATE) {
        if (base == 8 && zeros == 0) {
            zeros = 1;
        } else if ((base == 16 || base == 2) && count) {
            prefix[prefix_length++] = '0';
            prefix[prefix_length++] = letter;
        }
    }

    long length = prefix_length + zeros + count;
    int pads_with_zeros = (conversion->flags & (FLAG_ZERO | FLAG_LEFT)) == FLAG_ZERO;
    if (pads_with_zeros && conversion->precision < 0 && conversion->width > length) {
        zeros += conversion->width - length;
        length = conversion->width;
    }
    open_field(output, conversion, length);
    emit(output, prefix, prefix_length);
    emit_repeated(output, '0', zeros);
    emit(output, digits, count);
    close_field(output, conversion, length);
}

static char positive_sign(const Conversion *conversion)
{
    return conversion->flags & FLAG_PLUS ? '+' : conversion->flags & FLAG_SPACE ? ' ' : 0;
}

static void print_signed(Output *output, const Conversion *conversion, va_list *arguments)
{
    Size size = conversion->size;
    long long value = size == SIZE_LONGEST ? va_arg(*arguments, long long)
                      : size == SIZE_LONG  ? va_arg(*arguments, long)
                                           : va_arg(*arguments, int);
    if (size < SIZE_PLAIN)
        value = size == SIZE_CHAR ? (signed char)value : (short)value;
    if (value < 0)
        print_number(output, conversion, -(unsigned long long)value, '-');
    else
        print_number(output, conversion, value, positive_sign(conversion));
}

static void print_unsigned(Output *output, const Conversion *conversion, va_list *arguments)
{
    Size size = conversion->size;
    unsigned long long value = size == SIZE_LONGEST ? va_arg(*arguments, unsigned long long)
                               : size == SIZE_LONG  ? va_arg(*arguments, unsigned long)
                                                    : va_arg(*arguments, unsigned);
    if (size < SIZE_PLAIN)
        value &= size == SIZE_CHAR ? 0xff : 0xffff;
    print_number(output, conversion, value, 0);
}

static void print_pointer(Output *output, Conversion *conversion, const void *pointer)
{
    if (!pointer) {
        emit_field(output, conversion, "(nil)", 5);
        return;
    }
    conversion->letter = 'x';
    conversion->flags |= FLAG_ALTERNATE;
    print_number(output, conversion, (uintptr_t)pointer, positive_sign(conversion));
}

static void print_text(Output *output, const Conversion *conversion, const char *text)
{
    int precision = conversion->precision;
    if (!text)
        text = precision < 0 || precision >= 6 ? "(null)" : "";
    size_t length = precision < 0 ? text_length(text) : bounded_length(text, precision);
    emit_field(output, conversion, text, length);
}

static char narrow(wchar_t wide)
{
    if (!IN_RANGE(wide, 0, 127))
        __chaski_unsupported("printing a wide character outside ASCII");
    return wide;
}

static void print_wide_text(Output *output, const Conversion *conversion, const wchar_t *text)
{
    if (!text) {
        print_text(output, conversion, NULL);
        return;
    }
    long length = 0;
    while (length != conversion->precision && text[length])
        length++;
    open_field(output, conversion, length);
    for (long i = 0; i < length; i++)
        emit(output, &(char){narrow(text[i])}, 1);
    close_field(output, conversion, length);
}

/* Spells the conversion out for the host, with the values of any `*` in place. */
static void write_specification(char *to, const Conversion *conversion)
{
    *to++ = '%';
    for (int i = 0; conversion->flags >> i; i++)
        if (conversion->flags >> i & 1)
            *to++ = flag_letters[i];
    to += write_digits(to, conversion->width, 10, 'a');
    if (conversion->precision >= 0) {
        *to++ = '.';
        to += write_digits(to, conversion->precision, 10, 'a');
    }
    to[0] = conversion->letter;
    to[1] = 0;
}

static void print_float(Output *output, const Conversion *conversion, va_list *arguments)
{
    char specification[32];
    if (conversion->precision > LONGEST_FIELD)
        __chaski_unsupported("a huge width or precision in a format");
    write_specification(specification, conversion);

    int is_long = conversion->size == SIZE_LONGEST;
    long double long_value = 0;
    double value = 0;
    if (is_long)
        long_value = va_arg(*arguments, long double);
    else
        value = va_arg(*arguments, double);

    for (size_t capacity = 64;;) {
        char text[capacity];
        size_t length = is_long
                            ? __chaski_format_long_double(text, capacity, specification, long_value)
                            : __chaski_format_double(text, capacity, specification, value);
        if (length < capacity) {
            emit(output, text, length);
            return;
        }
        capacity = length + 1;
    }
}

static void print_conversion(Output *output, Conversion *conversion, va_list *arguments)
{
    int is_wide = conversion->size > SIZE_PLAIN;
    switch (conversion->letter) {
    case 'd': case 'i':
        print_signed(output, conversion, arguments);
        break;
    case 'u': case 'o': case 'x': case 'X': case 'b': case 'B':
        print_unsigned(output, conversion, arguments);
        break;
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        print_float(output, conversion, arguments);
        break;
    case 'c': {
        int character = va_arg(*arguments, int);
        emit_field(output, conversion, &(char){is_wide ? narrow(character) : character}, 1);
        break;
    }
    case 's':
        if (is_wide)
            print_wide_text(output, conversion, va_arg(*arguments, const wchar_t *));
        else
            print_text(output, conversion, va_arg(*arguments, const char *));
        break;
    case 'p':
        print_pointer(output, conversion, va_arg(*arguments, const void *));
        break;
    case 'm':
        print_text(output, conversion, error_message(error_number));
        break;
    case 'n':
        store_integer(va_arg(*arguments, void *), conversion->size, output->count);
        break;
    case '%':
        emit(output, "%", 1);
        break;
    default:
        __chaski_unsupported("an unknown conversion in a printf format");
    }
}

static int parse_flags(const char **format)
{
    for (int flags = 0;; ++*format) {
        switch (**format) {
        case '-': flags |= FLAG_LEFT; break;
        case '+': flags |= FLAG_PLUS; break;
        case ' ': flags |= FLAG_SPACE; break;
        case '#': flags |= FLAG_ALTERNATE; break;
        case '0': flags |= FLAG_ZERO; break;
        case '\'': break; /* The "C" locale does not group digits. */
        default: return flags;
        }
    }
}

static int parse_count_or_star(const char **format, va_list *arguments)
{
    if (**format != '*')
        return parse_count(format);
    ++*format;
    if (IS_DIGIT(**format))
        __chaski_unsupported("positional arguments in a format");
    return va_arg(*arguments, int);
}

/* Reads what follows a `%`, and returns its end. */
static const char *parse_conversion(Conversion *conversion, const char *format, va_list *arguments)
{
    conversion->flags = parse_flags(&format);
    long width = parse_count_or_star(&format, arguments);
    if (width < 0) {
        conversion->flags |= FLAG_LEFT;
        width = -width;
    }
    if (width > LONGEST_FIELD)
        __chaski_unsupported("a huge width or precision in a format");
    conversion->width = width;
    conversion->precision = -1;
    if (*format == '.') {
        format++;
        conversion->precision = parse_count_or_star(&format, arguments);
    }
    conversion->size = parse_size(&format);
    conversion->letter = *format;
    return format + 1;
}

/* Returns the length of the whole text, or -1. It leaves `given` as it was. */
static int print(Output *output, const char *format, va_list given)
{
    va_list arguments;
    va_copy(arguments, given);
    while (*format) {
        const char *end = format;
        while (*end && *end != '%')
            end++;
        emit(output, format, end - format);
        if (!*end)
            break;
        Conversion conversion;
        format = parse_conversion(&conversion, end + 1, &arguments);
        print_conversion(output, &conversion, &arguments);
    }
    va_end(arguments);
    return output->failed ? -1 : (int)output->count;
}
