#include <stdarg.h>
#include <stdlib.h>
#include "project.h"

//+ markers extra_of (view struct derived)

void fill(short values[]);

size_t *untyped(const void *p, void *q, handle *h)
{
    const char *text = p;
    struct { int *first; } list = {.first = q};
    fill(q);
    ((struct base *)h)->kind = *text + *list.first;
    return(malloc(8));
}
//+ markers untyped (view char const, view int, view short, view struct base, view size_t)

long larger(struct base *b, struct derived *d) { return ((struct derived *)b)->extra + ((struct base *)d)->kind; }
//+ markers larger (view struct derived)

long none(void *p, int *q)
{
    static int *fixed = (void *)&used;
    int *null = NULL;
    handle *h = p;
    void (*code)(void) = p;
    return sizeof *(int *)p + *(char *)q + (long)(int *)(void *)0 + (long)fixed + (long)null + (long)h + (long)code;
}
//+ markers none ()

long variadic(int n, ...)
{
    va_list list;
    va_start(list, n);
    long first = va_arg(list, int);
    struct local { char c; } *second = va_arg(list, void *);
    va_end(list);
    return first + second->c;
}
//+ markers variadic (variadic int, variadic void*, view local {c@0 char})
