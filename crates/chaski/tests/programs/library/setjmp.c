#include <setjmp.h>
#include <stdio.h>

static jmp_buf outer;

static int descend(int depth, jmp_buf *handler)
{
    jmp_buf here;
    char scratch[depth + 1];
    scratch[depth] = depth;
    if (depth == 0)
        longjmp(*handler, 0);
    if (depth % 3)
        return descend(depth - 1, handler);
    if (setjmp(here)) {
        printf("caught at %d\n", scratch[depth]);
        longjmp(*handler, depth);
    }
    return descend(depth - 1, &here);
}

int main(void)
{
    volatile int rounds = 0;
    switch (setjmp(outer)) {
    case 0: puts("first"); break;
    case 1: puts("0 became 1"); break;
    default: puts("passed on");
    }
    return rounds < 3 ? descend(4 * rounds++, &outer) : rounds;
}
