// prove: -c custom

int small(int a, int b)
{
    if (a < 0 || a > 9 || b < 0 || b > 9)
        return 0;
    /* chaski label: a + b > 18 */ // uncoverable: any
    /* chaski label: a + b == 18 */ // live: both are 9
    return 1;
}
