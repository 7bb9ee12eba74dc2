// gen: --steps 2000
#define RANGE(name, low) \
    int name(int x) { return x > (low) && x < (low) + 3 ? 1 : 0; }

RANGE(is_a, 1000) // planted: budget
RANGE(is_b, 2000) // planted: budget
RANGE(is_c, 3000) // planted: budget
RANGE(is_d, 4000) // planted: budget
RANGE(is_e, 5000) // planted: budget
RANGE(is_f, 6000) // planted: budget
