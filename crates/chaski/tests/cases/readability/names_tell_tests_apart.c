// expect: all covered
// test-contains: test_copy_returns_null_when_size_below_0(
// test-contains: test_copy_returns_null_without_memory(
#include <stdlib.h>

void *copy(int size)
{
    char *block;
    if (size < 0)
        return NULL;
    block = malloc(1);
    if (!block)
        return NULL;
    return block;
}
