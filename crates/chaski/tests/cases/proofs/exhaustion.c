// prove: --steps 100000000

/* No variable counts these rounds or calls, but every run ends within a few. */
int parity_of_a_byte(unsigned char byte)
{
    unsigned ones = 0;

    for (unsigned rest = byte; rest; rest &= rest - 1)
        ones++;
    if (ones > 8) // uncoverable: allow
        return -1;
    return ones == 8 ? 2 : 1; // live: the last round counts
}

static unsigned triangle(unsigned n) { return n ? n + triangle(n - 1) : 0; }

int small_triangle(unsigned n)
{
    unsigned sum = triangle(n % 5);

    if (sum == 7) // uncoverable: allow
        return -1;
    return sum == 10 ? 2 : 1; // live: the last round counts
}

/* The rounds that are written out are not all there are. */
int halvings(unsigned __int128 n)
{
    unsigned count = 0;

    while (n >>= 1)
        count++;
    return count == 120 ? 1 : 0; // live: after 120 rounds
}
