#include <stdint.h>

static uint64_t power(uint64_t base, uint64_t modulus)
{
    uint64_t result = base % modulus;
    for (int i = 0; i < 16; i++)
        result = result * result % modulus;
    return result * (base % modulus) % modulus;
}

int verify(uint32_t signature, int strict)
{
    if (power(signature, 4292870399u) == 123456789) // planted: solver
        return strict ? 2 : 1;
    return 0;
}
