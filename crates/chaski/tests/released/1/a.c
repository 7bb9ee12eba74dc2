int share(int total, int parts)
{
    if (total < 0)
        return 0;
    return total / parts;
}
