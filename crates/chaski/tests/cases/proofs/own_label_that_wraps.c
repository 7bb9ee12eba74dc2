// prove: -c custom -- -fwrapv

int next(int a)
{
    /* chaski label: a + 1 < a */ // live: it holds of INT_MAX, where its guard keeps it from firing
    return a + 1;
}
