// gen: --steps 300
int is_odd(int x) { return x % 2 != 0; }
int is_small(int x) { return x < 10; }
int twice(unsigned x) { return (int)(2 * x); }
int half(int x) { return x / 2; }

int grade(int a, int b, int c) // planted: budget
{
    if (a == 1234 && b > a)
        return c > b ? 2 : 1;
    return 0;
}
