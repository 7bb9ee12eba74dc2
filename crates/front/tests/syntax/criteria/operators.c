// criteria: boundary,wm-aor,wm-ror,wm-abs
struct flags { unsigned small : 3; };
static int calls;
static int next(int value) { calls++; return value; }

static long extremes(int least, int minus, long most, struct flags f, double zero, unsigned u)
{
    long sum = next(least) - minus;
    //+ next(least) - minus differs with + for -
    //+ next(least) - minus differs with * for -
    //- next(least) - minus differs with / for -
    //- next(least) - minus differs with % for -
    //+ next(least) is negative
    //- next(least) is positive
    //+ minus is negative
    //- minus is positive
    sum ^= most * f.small;
    //+ most * f.small differs with + for *
    //+ most * f.small differs with - for *
    //- most * f.small differs with / for *
    //- most * f.small differs with % for *
    //- most is negative
    //+ most is positive
    sum ^= least < 2147483647;
    //- least < 2147483647 is just under its boundary
    //- least < 2147483647 is at its boundary
    //- least < 2147483647 differs with <= for <
    //+ least < 2147483647 differs with > for <
    //+ least < 2147483647 differs with >= for <
    //+ least < 2147483647 differs with == for <
    //- least < 2147483647 differs with != for <
    //+ least is negative
    //- least is positive
    sum ^= u > 0;
    //- u > 0 is at its boundary
    //+ u > 0 is just over its boundary
    //+ u > 0 differs with < for >
    //+ u > 0 differs with <= for >
    //- u > 0 differs with >= for >
    //+ u > 0 differs with == for >
    //- u > 0 differs with != for >
    sum ^= (long)!(zero / zero);
    //+ zero / zero differs with + for /
    //+ zero / zero differs with - for /
    //+ zero / zero differs with * for /
    //- zero is negative
    //- zero is positive
    //- zero is negative
    //- zero is positive
    return sum;
}

int main(void)
{
    struct flags none = {0};
    return (extremes(-2147483647 - 1, -1, 9223372036854775807, none, 0, 1) & 7) + 8 * calls;
}
