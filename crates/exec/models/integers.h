/* Building an integer from its digits, for `strtol` and `scanf`. */
#include "characters.h"
#include "errno.c"
#include "primitives.h"

/* C23 added the prefix 0b, so glibc has each parser under two names. */
typedef enum { BEFORE_C23, SINCE_C23 } Standard;

typedef struct {
    unsigned long long magnitude;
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
        unsigned long long most = ~0ULL / base;
        integer->overflowed |= (integer->magnitude > most) |
                               ((integer->magnitude == most) & (digit > ~0ULL % base));
    }
    integer->magnitude = integer->magnitude * base + digit;
}

/* Whether it exceeds `most`, the limit of a type of `size` bytes. */
static int exceeds(const Integer *integer, unsigned long long most, size_t size)
{
    return integer->digits > (size > 4 ? 12u : 5u) &&
           (integer->overflowed | (integer->magnitude > most));
}

static unsigned long long unsigned_value(const Integer *integer, size_t size)
{
    unsigned long long most = ~0ULL >> (64 - 8 * size);
    if (exceeds(integer, most, size)) {
        error_number = ERANGE;
        return most;
    }
    return integer->negative ? -integer->magnitude : integer->magnitude;
}

static long long signed_value(const Integer *integer, size_t size)
{
    unsigned long long most = (~0ULL >> (65 - 8 * size)) + integer->negative;
    unsigned long long magnitude = integer->magnitude;
    if (exceeds(integer, most, size)) {
        error_number = ERANGE;
        magnitude = most;
    }
    return integer->negative ? -magnitude : magnitude;
}
