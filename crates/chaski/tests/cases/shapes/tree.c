// expect: all covered
struct tree { struct tree *low, *high; unsigned key; };

static unsigned count(const struct tree *tree)
{
    return tree ? 1 + count(tree->low) + count(tree->high) : 0;
}

int leans(const struct tree *tree)
{
    if (!tree)
        return 0;
    if (count(tree->low) == 3 && count(tree->high) == 1)
        return -1;
    return 1;
}
