#include <alloca.h>
#include <stdio.h>

static int evaluate(const char *code)
{
    static void *const steps[] = {&&stop, &&increment, &&twice};
    int value = 0;
    goto *steps[*code++ - '0'];
increment:
    value++;
    goto *steps[*code++ - '0'];
twice:
    value *= 2;
    goto *steps[*code++ - '0'];
stop:
    return value;
}

static int triangle(int rows)
{
    int *kept[rows], sum = 0;
    for (int row = 0; row < rows; row++)
        *(kept[row] = alloca((row + 1) * sizeof(int))) = row;
    for (int row = 0; row < rows; row++) {
        int grid[row + 1][rows];
        grid[row][row] = *kept[row];
        sum += grid[row][row] + sizeof grid;
    }
    return sum;
}

static void announce(int *value) { printf("leaving %d\n", *value); }

int main(int argc, char **argv)
{
    int guarded __attribute__((cleanup(announce))) = ({ int n = evaluate("121220"); n ?: -1; });
    short product;
    switch (guarded) {
    case 10 ... 19: printf("%d %d\n", triangle(5), __builtin_mul_overflow(guarded, 9000, &product));
    }
    printf("%d %d %d %x\n", product, __builtin_popcount(guarded), __builtin_clzl(guarded),
           __builtin_bswap32(guarded));
}
