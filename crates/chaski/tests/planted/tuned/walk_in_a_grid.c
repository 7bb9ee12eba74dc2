// gen: --steps 1200000
int walk(const unsigned char moves[100], int prize)
{
    int x = 0, y = 0;
    for (int i = 0; i < 100; i++) {
        if (moves[i] == 'n' + i)
            y++;
        else if (moves[i] == 'e' + i)
            x++;
    }
    if (x * 128 + y == 51 * 128 + 49) // planted: explosion
        return prize > 0 ? 2 : 1;
    return 0;
}
