// criteria: branch,decision,mcdc-unique
#include <stdio.h>

#define unlikely(x) __builtin_expect(!!(x), 0)
#define EITHER(a, b) ((a) || (b))

static double assigned(int a, const char *p)
{
    double less = (a < 3);
//+ a < 3 is true
//- a < 3 is false
//- a < 3 alone changes the outcome
    int none, fixed = sizeof a > 1, sum = (a < 3) + 1;
    none = !p;
//+ !p is true
//+ !p is false
//+ !p alone changes the outcome
    return less + none + fixed + sum;
}

static int wrapped(int a, int b)
{
    return unlikely(!EITHER(a, b)) ? 1 : 2;
//+ unlikely(!EITHER(a, b)) is true
//+ unlikely(!EITHER(a, b)) is false
//+ a is true
//+ a is false
//- b is true
//+ b is false
//+ unlikely(!EITHER(a, b)) is true
//+ unlikely(!EITHER(a, b)) is false
//+ a alone changes the outcome
//- b alone changes the outcome
}

int main(void)
{
    printf("%f %f %d %d\n", assigned(1, ""), assigned(2, 0), wrapped(0, 0), wrapped(1, 0));
    return 0;
}
