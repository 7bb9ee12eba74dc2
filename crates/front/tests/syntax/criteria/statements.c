// criteria: statement,call
// flags: -std=gnu89
int printf(const char *, ...);
static void release(int *p) { printf("%d\n", *p); }
//+ printf("%d\n", *p) is called
//+ printf("%d\n", *p) is reached
static int last(int n) { return n; }
//+ return n is reached
static int tail(int n) { __attribute__((musttail)) return last(n); }

static int steps(int n)
{
    int plain;
    static int kept = 1;
    __attribute__((cleanup(release))) int held = 4;
    //+ __attribute__((cleanup(release))) int held = 4 is reached
    if (n > 0)
    //+ if (n > 0) is reached
        if (n > 5) plain = 1;
        //+ if (n > 5) is reached
        //- plain = 1 is reached
        else plain = 2;
        //+ plain = 2 is reached
    else
        plain = tail(n);
        //- tail(n) is called
        //- plain = tail(n) is reached
#pragma unroll
    while (n--)
        kept++;
        //+ kept++ is reached
    switch (plain) {
    //+ switch (plain) is reached
    case 1: kept = 0;
    //- kept = 0 is reached
    case 2: kept++; __attribute__((fallthrough));
    //+ kept++ is reached
    default: ;
    }
    if (n) end: return ({ held++; kept; });
    //+ if (n) is reached
    //+ return ({ held++; kept; }) is reached
    //+ held++ is reached
    //+ kept is reached
    goto end;
    //- goto end is reached
}

int main(void) { return steps(2) + tail(1); }
