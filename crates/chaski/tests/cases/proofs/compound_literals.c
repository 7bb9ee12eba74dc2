/* clang folds a read through a constant pointer to a compound literal, which may have changed. */
// prove: -c statement
// witness: -O0
static struct settings { int verbose; } *const settings = &(struct settings){0};
static const int *const fixed = &(const int){0};

void be_verbose(void) { settings->verbose = 1; }

int is_verbose(void)
{
    if (settings->verbose)
        return 1; // live: after `be_verbose`
    return 0;
}

int is_fixed(void)
{
    if (*fixed)
        return 1; // uncoverable: any
    return 0;
}

#ifdef WITNESS
int main(void)
{
    be_verbose();
    return !is_verbose();
}
#endif
