// expect: all covered
int classify(unsigned __int128 value, long double scale)
{
    if (value >> 100 == 77 && (value & 0xff) == 3)
        return 1;
    return scale > 2.5L ? 2 : 0;
}
