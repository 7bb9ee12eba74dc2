// expect: all covered
// test-contains: *list = new_list();
// test-lacks: join(list, list)
#include <stdlib.h>

struct node { int length; struct node *next; };

struct node *new_list(void) { return calloc(1, sizeof(struct node)); }

struct node *new_filled(int length, int step)
{
    struct node *node = new_list();
    if (node)
        node->length = length ^ step;
    return node;
}

void join(struct node *list, struct node *tail)
{
    list->next = tail;
    list->length = tail->length | 1;
}
