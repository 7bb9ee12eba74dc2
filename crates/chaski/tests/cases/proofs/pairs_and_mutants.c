/* An objective is proved only if every way to meet it is. */
// prove: -c mcdc-unique,wm-aor
int coupled(int x)
{
    return x > 5
        && x > 3; // uncoverable: x > 3 alone changes the outcome
}

#define EITHER(i) (p[i] || p[i + 1])
int many_pairs(const int *p, int a, int never)
{
    never = 0;
    return a // live: its first 64 pairs all need `never`, and later ones do not
        && (never || p[0]) // may-be-proved: never
        && EITHER(1) && EITHER(3) && EITHER(5) && EITHER(7) && EITHER(9) && EITHER(11); // may-be-proved: differs
}

unsigned traps(unsigned a, unsigned b)
{
    if (b)
        return 0;
    return a + b; // uncoverable: differs with - for +
}
