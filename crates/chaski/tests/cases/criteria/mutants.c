// gen: -c statement,boundary,loop,wm
// expect: all covered
unsigned scale(unsigned value, unsigned factor, int level)
{
    while (level > 1000 && factor != 77)
        level >>= 4;
    return value * factor;
}
