/* gcc and clang let a signed shift wrap, so what lies behind one is live. */
// gen: -c branch --steps 50000000
// witness: -O2

int leading_zeros(unsigned char byte)
{
    int count = 0;
    for (int bits = byte | 1; bits > 0; // unknown: unsupported
         bits <<= 1) // fault: invalid-shift certain
        count++;
    return count;
}

int is_top_bit(unsigned n)
{
    int bit = 1 << n % 32; // fault: invalid-shift certain
    return bit < 0 ? 1 : 0; // unknown: unsupported
}

/* The sum cannot overflow where the shift has wrapped. */
int is_negative(unsigned char high, unsigned short low)
{
    int word = high << 24; // fault: invalid-shift certain
    word += low;
    return word < 0 ? 1 : 0; // unknown: unsupported
}

int sum_is_negative(unsigned char high, int low)
{
    if (low < 0)
        return 0;
    int word = high << 24; // fault: invalid-shift certain
    word += low; // fault: signed-overflow certain
    return word < 0 ? 1 : 0; // unknown: unsupported
}

/* This overflow needs no shift. */
int overflows(int a)
{
    int next = a + 1; // fault: signed-overflow certain
    return a > 0 && next < 0; // behind-fault: signed-overflow
}

/* No compiler defines a count that is too large. */
int checks_too_late(int n)
{
    int bit = 1 << n; // fault: invalid-shift certain
    return n > 40 ? 0 : bit; // behind-fault: invalid-shift
}

#ifdef WITNESS
int main(void) { return !(leading_zeros(1) == 31 && is_top_bit(31) && sum_is_negative(200, 0)); }
#endif
