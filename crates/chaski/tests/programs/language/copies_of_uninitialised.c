/* A value that is only passed on by assignments may be uninitialised. */
#include <stdio.h>

struct option { int is_given, value; };

static void fill(struct option *option, int is_given)
{
    int value, copy;
    if (is_given)
        value = 7;
    copy = value;
    option->is_given = is_given;
    option->value = copy;
}

static int value_or_zero(const struct option *option)
{
    int value = option->value, total = 0;
    for (int round = 0; round < 2; round++)
        if (option->is_given)
            total += value;
    return total;
}

int main(void)
{
    struct option absent, given;
    fill(&absent, 0), fill(&given, 1);
    printf("%d %d\n", value_or_zero(&absent), value_or_zero(&given));
}
