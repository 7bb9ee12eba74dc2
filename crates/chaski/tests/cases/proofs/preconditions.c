/* A proof lists the preconditions that it uses. They bind outside callers, not the unit's own calls. */
// prove: -c branch
// config: functions.bound.requires = ["n > 0"]
// config: functions.also_called.requires = ["n > 0"]
// config: functions.described.parameters.p = { nullable = false }
int bound(int n)
{
    if (n <= 0) // uncoverable: n <= 0 is true // assumes: `bound` requires `n > 0`
        return 1;
    return 0;
}

int also_called(int n)
{
    if (n <= 0) // live: `careless` passes 0
        return 1;
    return 0;
}
int careless(void) { return also_called(0); }

int described(int *p)
{
    if (!p) // live: what is said of pointers only guides tests
        return 1;
    return 0;
}

int main(int count, char **words)
{
    if (count > 100) // live: only tests keep to few arguments
        return 1;
    return 0;
}
