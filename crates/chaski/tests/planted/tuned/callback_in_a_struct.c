struct walker { void (*on_item)(void *context, int size); void *context; };
void walk_items(const struct walker *w, int depth);
static void add(void *context, int size) { *(int *)context += size; }
int is_heavy(int depth, int margin)
{
    int total = 0;
    struct walker w = {add, &total};
    walk_items(&w, depth);
    if (total > 100) // planted: environment
        return margin ? 2 : 1;
    return 0;
}
