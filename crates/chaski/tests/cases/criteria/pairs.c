// gen: -c mcdc,mcdc-unique,mcc
// expect: all covered
// test-contains: alone changes the outcome
#define unlikely(x) __builtin_expect(!!(x), 0)

int may_cycle(int guard_closed, int bypass, const int hands[2], int speed)
{
    if (speed > 0 && !(guard_closed || bypass == 0x5a))
        return -1;
    return speed > 30 && unlikely((hands[0] || hands[1] == 77) && bypass == 3);
}
