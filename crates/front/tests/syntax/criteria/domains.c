// criteria: idc
#include <limits.h>
#include <math.h>

enum mode { OFF = -1, ON, DEFAULT = ON };
struct pair { int a, b; };

static void wide(long long n) {}
//+ wide is called when n is its minimum
//- wide is called when n is negative
//- wide is called when n is 0
//+ wide is called when n is positive
//- wide is called when n is its maximum
static void size(unsigned long long n, struct pair ignored) {}
//- size is called when n is 0
//- size is called when n is positive
//+ size is called when n is its maximum
static void real(float x) {}
//+ real is called when x is minus infinity
//- real is called when x is negative
//+ real is called when x is 0
//- real is called when x is positive
//- real is called when x is infinity
//+ real is called when x is NaN
static void both(enum mode m, const char strlen[]) {}
//+ both is called when m is OFF, strlen is null
//- both is called when m is OFF, strlen is not null
//- both is called when m is ON, strlen is null
//+ both is called when m is ON, strlen is not null
static void flag(_Bool b) { b = !b; }
//- flag is called when b is false
//+ flag is called when b is true
static void none(void) {}

int main(void)
{
    wide(LLONG_MIN), wide(LLONG_MAX - 1), size(-1, (struct pair){0});
    real(-INFINITY), real(-0.0f), real(NAN);
    both(OFF, 0), both(DEFAULT, ""), flag(1), none();
    return 0;
}
