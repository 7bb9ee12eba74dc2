// expect: all covered
int __VERIFIER_nondet_int(void);

int ratio(void)
{
    int parts = 0;
    while (parts < 3 && __VERIFIER_nondet_int() > 0)
        parts++;
    return 600 / (3 - parts); // fault: division-by-zero certain
}
