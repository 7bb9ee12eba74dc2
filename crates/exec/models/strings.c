/* <strings.h>: finding the first set bit. */

static int first_set_bit(unsigned long long bits)
{
    if (!bits)
        return 0;
    int position = 1;
    for (; !(bits & 1); bits >>= 1)
        position++;
    return position;
}

int ffs(int bits) { return first_set_bit(bits); }
int ffsl(long bits) { return first_set_bit(bits); }
int ffsll(long long bits) { return first_set_bit(bits); }
