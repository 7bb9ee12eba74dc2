// criteria: def-use
#include <stdio.h>
#include <stdlib.h>

static int sum(int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
//+ int i = 0 reaches its use in i < n
//+ i++ reaches its use in i < n
//+ n as passed reaches its use in i < n
//+ int i = 0 reaches its use in i++
//- i++ reaches its use in i++
        (total) += total + 1;
//+ int total = 0 reaches its use in (total) += total + 1
//- (total) += total + 1 reaches its use in (total) += total + 1
//+ int total = 0 reaches its use in (total) += total + 1
//- (total) += total + 1 reaches its use in (total) += total + 1
    return total;
//- int total = 0 reaches its use in return total
//+ (total) += total + 1 reaches its use in return total
}

static int narrow(char *p)
{
    unsigned char c = {1};
    char *q = 0;
    if (!p) {
//+ p as passed reaches its use in !p
        c = 2;
        abort();
    }
    if (0)
        c = 3;
    return (c += 255) + !q;
//+ unsigned char c = {1} reaches its use in return (c += 255) + !q
//+ char *q = 0 reaches its use in return (c += 255) + !q
}

static int left_out(int taken, int named, volatile int shared)
{
    static int calls;
    const int last = 1;
    int table[] = {[last] = 4};
    __asm__("" : "+r"(named));
    return *&taken + named + shared + table[last] + calls++;
}

int main(void)
{
    printf("%d %d %d\n", sum(1), narrow(""), left_out(1, 2, 3));
    return 0;
}
