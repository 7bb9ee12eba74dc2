/* What lies beyond any bound on loops, depth or buffers is still live. */
// prove: -c branch
// witness: -O0
int late(unsigned n)
{
    unsigned i, hits = 0;
    for (i = 0; i < n; i++)
        if (i == 3000000) // live: after three million rounds
            hits++;
    if (i < n) // uncoverable: i < n is true
        return -1;
    return hits;
}

static int depth(int n) { return n <= 0 ? 0 : 1 + depth(n - 1); }
int deep(int n)
{
    if (depth(n) == 9000) // live: deeper than any run of the interpreter
        return 1;
    return 0;
}

int lengthy(const char *text)
{
    unsigned long n = 0;
    while (text[n])
        n++;
    if (n > 100000) // live: longer than any invented buffer
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
#include <string.h>
static char text[100002];
int main(void)
{
    assert(late(3000001) == 1 && deep(9000) == 1);
    assert(lengthy(memset(text, 'a', 100001)) == 1);
    return 0;
}
#endif
