// gen: --public-only --steps 20000000
// expect: all covered
// expect: no white-box
// test-contains: stack_new(
#include <stdlib.h>

struct stack { int depth, items[3]; };

struct stack *stack_new(void) { return calloc(1, sizeof(struct stack)); }

int stack_push(struct stack *stack, int item)
{
    if (stack->depth == 3)
        return -1;
    stack->items[stack->depth++] = item;
    return 0;
}

int stack_top_is(const struct stack *stack, int item)
{
    if (stack->depth == 0)
        return -1;
    return stack->items[stack->depth - 1] == (item ^ 0x5150) ? 1 : 0;
}
