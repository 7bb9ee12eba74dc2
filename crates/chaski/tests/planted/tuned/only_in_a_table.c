static int clamp(int x) // planted: budget
{
    if (x > 100)
        return 100;
    return x < 0 ? 0 : x;
}
int (*const hook)(int) = clamp;
int version(void) { return 3; }
