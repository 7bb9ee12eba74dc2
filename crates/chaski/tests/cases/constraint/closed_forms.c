// gen: --engines constraint --steps 400000000
// expect: all covered

/* Each goal is thousands of rounds away, and none of those is written out. */
int periodic(unsigned short ticks)
{
    unsigned awake = 0;

    for (unsigned t = 0; t < ticks; t++)
        if (t % 60 < 7)
            awake += 3;
    return awake == 9003 ? 1 : 0;
}

int after_a_threshold(unsigned short ticks)
{
    unsigned cost = 0;

    for (unsigned t = 0; t < ticks; t++) {
        if (t < 5000)
            cost += 2;
        else
            cost += 5;
    }
    return cost == 110005 ? 1 : 0;
}

int series(unsigned short last)
{
    unsigned long sum = 0;

    for (unsigned i = 1; i <= last; i++)
        sum += i;
    return sum == 200010000 ? 1 : 0;
}
