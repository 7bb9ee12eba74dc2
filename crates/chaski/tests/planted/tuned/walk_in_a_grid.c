int walk(const unsigned char moves[200], int prize)
{
    int x = 0, y = 0;
    for (int i = 0; i < 200; i++) {
        if (moves[i] == (unsigned char)('n' + i))
            y++;
        else if (moves[i] == (unsigned char)('e' + i))
            x++;
    }
    if (x * 256 + y == 90 * 256 + 90) // planted: explosion
        return prize > 0 ? 2 : 1;
    return 0;
}
