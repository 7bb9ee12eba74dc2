/* An undefined function may do more than a stub: it writes all that has escaped, now or earlier. */
// prove: -c branch
// witness: -O0
void keep(int *place);
void work(void);

int escaped(void)
{
    int shared, own[2] = {0, 0};
    keep(&shared);
    shared = 0;
    work();
    if (own[1]) // uncoverable: own[1] is true
        return 2;
    if (shared) // live: `work` has the address from `keep`
        return 1;
    return 0;
}

struct box { int *inside; };
void open_box(const struct box *box);
int nested(void)
{
    int value = 0;
    struct box box = {&value};
    open_box(&box);
    if (value) // live: it escaped within the box
        return 1;
    return 0;
}

static int counter;
int *counter_address(void) { return &counter; }
int handed_out(void)
{
    if (counter) // live: a caller has its address
        return 1;
    return 0;
}

#ifdef WITNESS
#include <assert.h>
static int *kept;
void keep(int *place) { kept = place; }
void work(void) { *kept = 1; }
void open_box(const struct box *box) { *box->inside = 1; }
int main(void)
{
    *counter_address() = 1;
    assert(escaped() == 1 && nested() == 1 && handed_out() == 1);
    return 0;
}
#endif
