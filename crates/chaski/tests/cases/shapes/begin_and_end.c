// expect: all covered
int find_colon(const char *begin, const char *end)
{
    for (const char *at = begin; at < end; at++)
        if (*at == ':')
            return at - begin > 2 ? 2 : 1;
    return 0;
}
