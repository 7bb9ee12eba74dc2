/* clang evaluates arguments from the left, and gcc from the right. */
// prove: -c branch
// witness: -O0
#include <stdlib.h>
static int state;
static int set(int value) { return state = value; }
static int second(int a, int b) { (void)a; return b; }
static int checked(int x) { if (!x) exit(0); return x; }

int read_beside_call(void)
{
    int seen;
    state = 0;
    seen = second(set(1), state);
    if (seen == 0) // live: the read comes first
        return 1;
    return 0;
}

int two_calls(void)
{
    second(set(1), set(2));
    if (state == 1) // live: the left call comes last
        return 1;
    return 0;
}

int in_order(void)
{
    set(1);
    set(2);
    if (state == 1) // uncoverable: state == 1 is true
        return 1;
    return 0;
}

static int armed;
static int arm(void) { return armed = 1; }
static int fire(void)
{
    if (!armed) // live: it is called ahead of `arm`
        return 1;
    return 0;
}
int within_callee(void) { armed = 0; return second(arm(), fire()); }

static int loaded;
static int load(void) { return loaded = 1; }
static int inspect(void)
{
    if (loaded) // live: it is called after `load`
        return 1;
    return 0;
}
static int first(int a, int b) { (void)b; return a; }
int after_later_call(void) { loaded = 0; return first(inspect(), load()); }

static int stored;
static int peek(void)
{
    if (!stored) // live: it is called ahead of the assignment
        return 1;
    return 0;
}
int beside_store(void) { stored = 0; return second(stored = 1, peek()); }

static int passed(int x)
{
    if (!x) // live: it is called before `checked` exits
        return 1;
    return 0;
}
int call_ahead_of_exit(int x) { return second(checked(x), passed(x)); }

int ahead_of_exit(int x)
{
    return second(checked(x),
                  x ? 1 : 2); // live: it is tested before `checked` exits
}

#ifdef WITNESS
#include <assert.h>
int main(void)
{
    assert(read_beside_call() == 1 && two_calls() == 1 && within_callee() == 1);
    assert(after_later_call() == 1 && beside_store() == 1);
    return 0;
}
#endif
