// A buffer gets exactly the size that its length gives, so correct code has no fault.
// expect: all covered
// guess: `length`
#include <stddef.h>

size_t count_zeros(const unsigned char *bytes, size_t length)
{
    size_t zeros = 0;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] == 0)
            zeros++;
    return zeros;
}
