// No input puts a 2 in a `_Bool`, so there is no fault here. The last decision keeps the search going.
// gen: --engines fuzz
int count_set(const _Bool flags[4], unsigned char seen)
{
    int count = 0;
    for (int i = 0; i < 4; i++)
        count += flags[i];
    return count > 4 + seen ? -1 : count; // unknown: any
}
