#define TURBO 0
_Noreturn void stop(void);
void work(void);
int constants(int x)
{
    if (x > 90 && TURBO)
        return 3; //= off: `TURBO` on line 6 is always false
    if (!TURBO)
        work();
    else
        work(); //= off: `!TURBO` on line 8 is always true
    switch (TURBO) {
    case 0: work(); break;
    case 1 ... 4: work(); break; //= off: `TURBO` on line 12 is a constant that selects another case
    default: work(); //= off: `TURBO` on line 12 is a constant that selects another case
    }
    return x;
    work(); //= off: the `return` on line 17 always leaves first
}
void entered(int x)
{
    if (x) goto inside;
    if (TURBO) {
        work(); //= off: `TURBO` on line 23 is always false
inside: work();
    }
    do { if (x) continue; return; } while (x > 1);
    for (;;) { if (x) break; }
    stop();
    work(); //= off: `stop()` on line 29 never returns
}
void folded(int x)
{
    int debug = 0;
    if (debug) //= off: `debug` on line 35 is always false
        work(); //= off: `debug` on line 35 is always false
    for (;;) work();
    x++; //= off: the loop on line 37 has no test and no `break`
}
void undefined(void)
{
    __builtin_unreachable();
    work();
}
int not_chosen(int x)
{
    return _Generic(x, int: 1, long: x ? 2 : 3);
}
