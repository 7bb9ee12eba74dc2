// gen: --steps 1500000
static double orbit(double x)
{
    for (int i = 0; i < 40; i++)
        x = 3.99 * x * (1.0 - x);
    return x;
}
int resonates(double start, int gain)
{
    if (!(start > 0.1 && start < 0.9))
        return -1;
    long long end = (long long)(orbit(start) * 1e11);
    if (end == 61803398874LL) // planted: solver
        return gain > 5 ? 2 : 1;
    return 0;
}
