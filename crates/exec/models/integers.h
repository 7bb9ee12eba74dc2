/* Building an integer from its digits, for `strtol` and `scanf`. */
#include "characters.h"
#include "errno.c"
#include "primitives.h"

/* C23 added the prefix 0b, so glibc has each parser under two names. */
typedef enum { BEFORE_C23, SINCE_C23 } Standard;

typedef struct {
    unsigned long magnitude;
    size_t digits;
    int negative;
    int overflowed;
} Integer;

/* At least `base` if `c` is not a digit of that base. */
static unsigned digit_value(int c, unsigned base)
{
    if (base <= 10 || IS_DIGIT(c))
        return (unsigned)c - '0';
    return IS_LETTER(c) ? (unsigned)(c | 32) - 'a' + 10 : base;
}

static void append_digit(Integer *integer, unsigned digit, unsigned base)
{
    /* Twelve digits fit in any base, which keeps this test out of most path conditions. */
    if (++integer->digits > 12) {
        unsigned long most = ULONG_MAX / base;
        integer->overflowed |= (integer->magnitude > most) |
                               ((integer->magnitude == most) & (digit > ULONG_MAX % base));
    }
    integer->magnitude = integer->magnitude * base + digit;
}

static unsigned long unsigned_value(const Integer *integer)
{
    if (integer->overflowed) {
        error_number = ERANGE;
        return ULONG_MAX;
    }
    return integer->negative ? -integer->magnitude : integer->magnitude;
}

static long signed_value(const Integer *integer)
{
    unsigned long most = (unsigned long)LONG_MAX + integer->negative;
    if (integer->digits > 12 && (integer->overflowed | (integer->magnitude > most))) {
        error_number = ERANGE;
        return most;
    }
    return unsigned_value(integer);
}
