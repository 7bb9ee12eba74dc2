static unsigned long routes(int across, int down)
{
    if (across <= 0 || down <= 0)
        return 1;
    return routes(across - 1, down) + routes(across, down - 1);
}
int is_maze(int across, int down, int mode)
{
    if (across > 30 || down > 30)
        return -1;
    if (routes(across, down) > 100000000000u) // planted: explosion
        return mode == 3 ? 2 : 1;
    return 0;
}
