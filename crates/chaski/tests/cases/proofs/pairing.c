/* Tests pair a buffer with its length, and pass no null where it is always used. Callers need not. */
// prove: -c branch
// witness: -O0
int beyond(const char *buffer, unsigned length)
{
    if (length > 4)
        return 0;
    if (buffer[length] == 7) // live: the buffer may be longer than it is said to be
        return 1;
    if (length > 5) // uncoverable: length > 5 is true
        return 2;
    return 0;
}

int missing(const char *buffer, unsigned length)
{
    if (length > 0 && !buffer) // live: a length does not promise a buffer
        return 1;
    return 0;
}

enum colour { RED, GREEN };
int outside(enum colour colour)
{
    if (colour > GREEN) // live: an enum holds any value of its type
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(beyond("a\7", 1) == 1 && missing(0, 1) == 1 && outside(5) == 1);
    return 0;
}
#endif
