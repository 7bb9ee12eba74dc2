// gen: --engines concolic
// expect: all covered
int mark(unsigned slot)
{
    char marks[16] = {0};
    marks[slot % 16] = 1;
    return marks[11] ? 1 : 0;
}
