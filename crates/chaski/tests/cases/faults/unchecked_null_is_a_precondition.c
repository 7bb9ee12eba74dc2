// expect: all covered
int first(const int *values, int fallback)
{
    return fallback ? fallback : values[0];
}
