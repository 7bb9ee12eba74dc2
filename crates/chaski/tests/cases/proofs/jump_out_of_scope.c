// prove:

/* Clang leaves the inner scope by a `switch` whose default is `unreachable`, and that is no fault. */
int doubled(int a)
{
    int twice = 0;
    {
        int product;
        if (__builtin_mul_overflow(a, 2, &product))
            goto out;
        twice = product;
    }
    if (twice == 7) // uncoverable: any
        return 1;
out:
    return 0;
}
