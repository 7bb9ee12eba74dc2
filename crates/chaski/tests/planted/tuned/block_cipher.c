#include <stdint.h>

static uint32_t seal(uint32_t left, uint32_t right)
{
    uint32_t sum = 0;
    for (int round = 0; round < 32; round++) {
        sum += 0x9e3779b9u;
        left += ((right << 4) + 11) ^ (right + sum) ^ ((right >> 5) + 23);
        right += ((left << 4) + 37) ^ (left + sum) ^ ((left >> 5) + 41);
    }
    return left;
}

int is_licensed(uint32_t serial, uint32_t code, int seats)
{
    if (seal(serial, code) != 0x600dc0deu) // planted: solver
        return 0;
    return seats > 10 ? 2 : 1;
}
