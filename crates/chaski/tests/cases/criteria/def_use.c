// gen: -c def-use
// expect: all covered
// test-contains: `step = 3` reaches its use in return step
int pace(int kind, int tired)
{
    int step = 1;
    switch (kind) {
    case 700:
        step = 2;
        break;
    case 900:
        step = 3;
        if (tired == 12345)
            goto done;
        step = 4;
    }
done:
    return step;
}
