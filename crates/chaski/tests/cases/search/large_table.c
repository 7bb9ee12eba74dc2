// gen: --engines concolic
// expect: all covered
static int table[1 << 20] = {[700001] = 9};

int look_up(unsigned index, unsigned other)
{
    if (index >= 1 << 20 || other >= 1 << 20)
        return -1;
    if (table[index] == 9)
        return 1;
    table[other] = 4;
    return table[123456] == 4 ? 2 : 0;
}
