// gen: --public-only --steps 20000000
// expect: all covered
// test-contains: timer_open(
struct timer { unsigned period; };
static struct timer the_timer;

void timer_open(struct timer **timer, unsigned period)
{
    the_timer.period = period;
    *timer = &the_timer;
}

int timer_is_slow(const struct timer *timer)
{
    return timer == &the_timer && timer->period == 60000 ? 1 : 0;
}
