// gen: --engines constraint --steps 400000000
// expect: all covered

/* Each goal is thousands of rounds away, behind a counter that starts again. */
int upwards(unsigned short ticks)
{
    unsigned phase = 0, rests = 0;

    for (unsigned t = 1; t <= ticks; t++)
        if (++phase == 700) {
            phase = 0;
            rests++;
        }
    return rests == 50 && phase == 13 ? 1 : 0;
}

int downwards(unsigned short ticks)
{
    unsigned char left = 90;
    unsigned work = 0;

    for (unsigned t = 0; t < ticks; t++) {
        if (left < 1) {
            left = 90;
        } else {
            left--;
            work += 3;
        }
    }
    return work == 90003 ? 1 : 0;
}
