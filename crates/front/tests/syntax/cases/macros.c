#include <assert.h>
#include <ctype.h>
#include <stddef.h>

#define LIMIT 10
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define IS_SMALL(a) ((a) < LIMIT)
#define IN_RANGE(a) (a) > 0 && (a) < LIMIT
#define REQUIRE(c) do { if (!(c)) return __LINE__; } while (0)
#define LESS(a, b) a < b
#define SQUARE(a) a * a
#define EACH(p) for (; *p; p++)
#define ON(n) case n:
#define DIGITS case '0' ... '9':
#define GETTER(name) int name(int x) { return x ? 1 : 0; }

int f(int x, int y, const char *p)
{
    assert(p != NULL && x < LIMIT); //= 12 p != NULL ; 25 x < LIMIT
    assert(MIN(x, y) > 0 && "why"); //= 12 MIN(x, y) > 0 ; 12 x < y in MIN
    if (IS_SMALL(x) && !IS_SMALL(y + 1)) x++; //= 9 IS_SMALL(x) ; 24 !IS_SMALL(y + 1)
    if (IN_RANGE(x)) x++; //= 9 x > 0 in IN_RANGE ; 9 x < 10 in IN_RANGE
    if (isdigit(x) || LIMIT == y) x++; //= 9 isdigit(x) ; 23 LIMIT == y
    REQUIRE(x > 1); //= 5 !(x > 1) in REQUIRE
    REQUIRE(x || //= 13 x
            y); //= 13 y
    if (LESS(x, y) || SQUARE(x)) x++; //= 9 x < y in LESS ; 23 x * x in SQUARE
    EACH(p) x++; //= 5 *p in EACH
    switch (x) { //= 13 x matches no case
    ON(LIMIT) break; //= 5 case LIMIT
    DIGITS break; //= 5 case '0' ... '9' in DIGITS
    }
#line 500 "grammar.y"
    return MIN(x + 1, LIMIT); //= 12 (x + 1) < 10 in MIN
}

GETTER(get) //= 1 x in GETTER
//+ place get 37:8
