// expect: all covered
#include <stdlib.h>

int *two_buffers(int **second)
{
    int *first = malloc(sizeof *first);
    if (!first)
        return NULL;
    *second = malloc(sizeof **second);
    **second = 0; // fault: null-dereference conditional
    return first;
}
