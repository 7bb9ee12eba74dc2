// criteria: condition
int global;

static int kinds(int no, int n, unsigned u, volatile int changing, char *p)
{
    int set = 1, unset, shared = 0, *alias = &shared;
    if (no && (set & 1 << 2) > -1) return 1;
    //- no is true
    //+ no is false
    //+ (set & 1 << 2) > -1 is true
    //- (set & 1 << 2) > -1 is false
    if (no && u + 1 > 'a' / 2) return 1;
    //- no is true
    //+ no is false
    //- u + 1 > 'a' / 2 is true
    //+ u + 1 > 'a' / 2 is false
    if (no && p == (void *)0) return 1;
    //- no is true
    //+ no is false
    //+ p == (void *)0 is true
    //- p == (void *)0 is false
    if (no && unset) return 1;
    //- no is true
    //+ no is false
    //- unset is true in short-circuit order
    //- unset is false in short-circuit order
    if (no && shared) return 1;
    //- no is true
    //+ no is false
    //- shared is true in short-circuit order
    //- shared is false in short-circuit order
    if (no && changing) return 1;
    //- no is true
    //+ no is false
    //- changing is true in short-circuit order
    //- changing is false in short-circuit order
    if (no && global) return 1;
    //- no is true
    //+ no is false
    //- global is true in short-circuit order
    //- global is false in short-circuit order
    if (no && n + 1) return 1;
    //- no is true
    //+ no is false
    //- n + 1 is true in short-circuit order
    //- n + 1 is false in short-circuit order
    if (no && 1u / u) return 1;
    //- no is true
    //+ no is false
    //- 1u / u is true in short-circuit order
    //- 1u / u is false in short-circuit order
    if (no && *p) return 1;
    //- no is true
    //+ no is false
    //- *p is true in short-circuit order
    //- *p is false in short-circuit order
    goto late;
    int skipped = 1;
late:
    return no && skipped;
    //- no is true
    //+ no is false
    //- skipped is true in short-circuit order
    //- skipped is false in short-circuit order
}

int main(void) { return kinds(0, 2147483647, 0, 0, 0); }
