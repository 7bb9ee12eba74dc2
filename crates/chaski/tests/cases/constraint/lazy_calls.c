// gen: --engines constraint --steps 400000000
// expect: all covered

int sensor(void);

static int calibrated(int raw) { return (raw & 0xfff) * 3 - 17; }

int alarm(void)
{
    int first = calibrated(sensor());
    int second = calibrated(sensor());

    return first == 7000 && second == first + 300 ? 1 : 0;
}
