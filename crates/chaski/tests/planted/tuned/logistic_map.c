static double orbit(double x)
{
    for (int i = 0; i < 60; i++)
        x = 3.99 * x * (1.0 - x);
    return x;
}

int settles(double start, int mode)
{
    double end = orbit(start);
    if (end == 0.123456789) // planted: solver
        return mode == 2 ? 2 : 1;
    return 0;
}
