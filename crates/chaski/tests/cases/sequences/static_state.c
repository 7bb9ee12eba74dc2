// gen: --steps 20000000
// expect: all covered
// expect: no white-box
static int is_armed;

void arm(unsigned code) { is_armed = code == 0xc0ffee; }

int fire(void) { return is_armed ? 1 : 0; }
