static int count_rises(const unsigned char samples[400])
{
    int rises = 0, is_low = 0;
    for (int i = 0; i < 400; i++) {
        if (is_low && samples[i] == (unsigned char)(i + 7)) {
            rises++;
            is_low = 0;
        } else if (samples[i] == (unsigned char)(i + 3)) {
            is_low = 1;
        }
    }
    return rises;
}

int is_noisy(const unsigned char samples[400], int gain)
{
    if (count_rises(samples) == 190) // planted: explosion
        return gain > 1 ? 2 : 1;
    return 0;
}
