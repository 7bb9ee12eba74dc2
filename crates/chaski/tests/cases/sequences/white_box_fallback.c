// gen: --steps 40000000
// expect: all covered
// test-contains: White-box
static unsigned long long ticks;

int tick(void) { return ++ticks == 1000000007 ? 1 : 0; }
