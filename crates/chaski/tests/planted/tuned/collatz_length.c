static int flight(unsigned n)
{
    int length = 0;
    while (n > 1 && length < 2000) {
        n = n % 2 ? 3 * n + 1 : n / 2;
        length++;
    }
    return length;
}

int is_record(unsigned n, int year)
{
    if (flight(n) == 871) // planted: explosion
        return year > 2000 ? 2 : 1;
    return 0;
}
