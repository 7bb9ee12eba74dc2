// criteria: decision,wm-cor
#define unlikely(x) __builtin_expect(!!(x), 0)
#define BOTH(a, b) ((a) && (b))

static int forms(int a, int b, int *p)
{
    int kept = !(a || b);
    //- !(a || b) is true
    //+ !(a || b) is false
    //+ a || b differs with && for ||
    if (a && unlikely(!b && !kept)) kept++;
    //+ a && unlikely(!b && !kept) is true
    //- a && unlikely(!b && !kept) is false
    //- a && unlikely(!b && !kept) differs with || for &&
    //- !b && !kept differs with || for &&
    kept += BOTH(p, *p) ? 2 : 3;
    //- BOTH(p, *p) is true
    //+ BOTH(p, *p) is false
    //- p && (*p) differs with || for && in short-circuit order in BOTH
    kept += (a && b) ?: 7;
    //- a && b is true
    //+ a && b is false
    //+ a && b differs with || for &&
    do kept += a ?: 5; while (0);
    //+ a is true
    //- a is false
    if (0 && a) kept = 0;
    if (sizeof a && b) kept = 0;
    //- sizeof a && b is true
    //+ sizeof a && b is false
    return kept;
}

static int depth(int n) { return n > 0 && (depth(n - 1) || n == 2); }
//+ n > 0 && (depth(n - 1) || n == 2) is true
//+ n > 0 && (depth(n - 1) || n == 2) is false
//+ n > 0 && (depth(n - 1) || n == 2) differs with || for && in short-circuit order
//+ depth(n - 1) || n == 2 differs with && for || in short-circuit order

int main(void) { return forms(3, 0, 0) + depth(2); }
