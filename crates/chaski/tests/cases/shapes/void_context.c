// expect: all covered
// test-contains: struct counter
struct counter { int seen, limit; };

int on_event(void *context, int weight)
{
    struct counter *counter = context;
    if (!context)
        return -1;
    if (counter->limit == 77 && weight > counter->seen)
        return 1;
    return 0;
}
