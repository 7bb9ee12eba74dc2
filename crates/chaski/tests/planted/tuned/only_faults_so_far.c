// gen: --public-only --steps 3000
#include <stdlib.h>
struct stack { int items[6]; int top; };
struct stack *stack_new(void) { return calloc(1, sizeof(struct stack)); }
int stack_push(struct stack *s, int item)
{
    if (s->top == 6) // planted: budget
        return item < 0 ? -2 : -1;
    s->items[s->top++] = item;
    return 0;
}
