#include <stdio.h>
#include <string.h>

struct flags { unsigned low : 3; };
static int calls;
static int next(void) { return ++calls; }
void never_linked(void);

static int statements(int x, int y)
{
    int i = 0;
    if (x > 0 && (y || !x)) i++; //= 9 x > 0 [T] ; 19 y [TF] ; 24 !x [F]
    if (!(x && y)) i++; //= 11 x [T] ; 16 y [TF]
    while (i   < //= 12 i < 5 [TF]
           5) i++;
    do i--; while ((i)); //= 21 i [TF]
    for (; i < 2;) i++; //= 12 i < 2 [TF]
    for (i = x ? 1 : 0; ; i++) break; //= 14 x [T]
    for (int j = ({ ; 0; }); j < x; ) j++; //= 30 j < x [TF]
    for (;; i++) break;
    return i;
}

static long values(int x, double d, const char *p, struct flags f)
{
    int both = x && d; //= 16 x [TF] ; 21 d [T]
    int nested = (x ? d : 0) ? 1 : 2; //= 19 x ? d : 0 [TF] ; 19 x [TF]
    int bound[x > 0 ? x : 1]; //= 15 x > 0 [TF]
    if (__builtin_expect(x || p, 1)) both++; //= 9 __builtin_expect(x || p, 1) [TF] ; 26 x [TF] ; 31 p [F]
    p = p ?: "none"; //= 9 p [TF]
    both += f.low ?: next() ?: 9; //= 13 f.low [TF] ; 22 next() [T]
    if (next(), 1) both++; //= 9 next(), 1 [T]
    return both + nested + sizeof bound + strlen(p) + (d ?: 0.5) * 4; //= 56 d [TF]
}

static int constants(int x)
{
    static int once = 1 ? 2 : 3;
    enum { A = 1 || 0 };
    const int fixed = 3;
    char bytes[A ? 1 : 2];
    __typeof__(x ? 1 : 2) copy = sizeof(x ? 1 : 2);
    if (0) never_linked();
    if (0 && x) never_linked(); //= 14 x []
    if (sizeof(int) < 2 || !fixed) never_linked();
    switch (sizeof(int)) { case 3: never_linked(); }
    if (0) { if (x) x++; } //= 18 x []
    while (1) if (x && "text" && 1.5 && !(void *)0) break; //= 19 x [T]
    if (__builtin_constant_p(x ? 1 : 2)) x++;
    __asm__("" : : "i"(A ? 1 : 2));
    x += __builtin_choose_expr(A, x ? 1 : 2, copy ? 3 : 4); //= 35 x [T]
    x += _Generic(x ? 1 : 2, int: x ? 1 : 2, default: copy ? 1.0 : 2.0); //= 35 x [T]
    if (strlen("folded")) x++;
    return x + once + sizeof bytes;
}

int main(void)
{
    __label__ end;
    int line = __builtin_LINE();
    struct flags f = {.low = 5}, none = {0};
    printf("%d %d ", statements(1, 0), statements(2, 1));
    printf("%ld ", values(0, 0, NULL, none));
    printf("%ld %d ", values(2, 0.25, "a", f), constants(1));
    goto end;
end:
    printf("%d %d\n", calls, line);
    return 3;
}
