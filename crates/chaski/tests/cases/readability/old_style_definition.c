// expect: all covered
// gen: -- -std=gnu89
// test-contains: sign((long)-1)
#pragma GCC diagnostic ignored "-Wstrict-prototypes"

int sign(number)
long number;
{
    if (number < 0)
        return -1;
    return 1;
}
