// gen: --engines concolic
// expect: all covered
// expect: no white-box
static int negate(int x) { return x == 3 ? 0 : ~x; }
static int halve(int x) { return x > 900 ? 1 : x / 2; }
static int (*const operations[])(int) = {negate, halve};

int perform(unsigned operation, int x) { return operations[operation % 2](x); }
