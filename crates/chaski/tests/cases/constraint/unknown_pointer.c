// gen: --engines constraint --steps 400000000
// expect: all covered

/* InKa's example: only `p == &i` explains the cells after the store, and then `v` is 3, 4 or 5. */
int store(int choice, int v, int i, int j)
{
    int *p = choice ? &i : &j;

    if (i < 1 || i > 2 || j < 5 || j > 9 || v < 1 || v > 5)
        return -1;
    *p = v;
    if (i >= 3 && j >= 7) {
        if (!choice || v < 3) // uncoverable: contradict
            return -2;
        return 1;
    }
    return 0;
}
