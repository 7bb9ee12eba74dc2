#include <assert.h>
#include <errno.h>
#include <stddef.h>

#define BIT(n) (1u << (n))
#define READY BIT(3)
#define FAILED -1
#define LOOSE 1 + 2
#define TEMPORARY 4
#define DERIVED (TEMPORARY + 1)
#define HERE __LINE__
#define FIELD cells[2]
#define OVER > 7
#define LOCAL_SIZE sizeof(local)
#define RATIO 0.5

enum colour { RED, GREEN = 5 };
struct grid { int cells[3]; };

size_t f(int x, struct grid *g)
{
    enum { INNER = 9 };
    char local[3];
    assert((x & READY) != READY); //= 12 (x & READY) != READY
    switch (x) { case GREEN: return FAILED; default: errno = EINVAL; } //= 18 case GREEN ; 45 default
    return LOOSE * 3 + TEMPORARY + DERIVED + HERE + g->FIELD + (x OVER) + INNER + LOCAL_SIZE + RATIO + RED;
}
#undef TEMPORARY

//+ constants f READY=8, GREEN=5, FAILED=-1, EINVAL=22, RED=0
