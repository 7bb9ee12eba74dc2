int classify(const unsigned char *cells, int n)
{
    int trace = 0;
    for (int i = 0; i < n; i++)
        trace += cells[i * n + i];
    if (n > 3) // planted: object-creation
        return trace > 100 ? 2 : 1;
    return 0;
}
