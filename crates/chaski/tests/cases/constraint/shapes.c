// gen: --engines constraint --steps 400000000
// expect: all covered
#include <stdlib.h>

struct cell { int key; struct cell *next; };

int third(const struct cell *list)
{
    if (list && list->next && list->next->next)
        return list->next->next->key == 7 * list->key + 41 ? 2 : 1;
    return 0;
}

int aliased(int *a, int *b)
{
    *a = 1;
    *b = 2;
    return *a == 2 ? 1 : 0;
}

int through_the_heap(int key)
{
    struct cell *cell = malloc(sizeof *cell);
    int result;

    if (!cell)
        return -1;
    cell->key = key ^ 0x5a5a;
    result = cell->key == 123456 ? 1 : 0;
    free(cell);
    return result;
}
