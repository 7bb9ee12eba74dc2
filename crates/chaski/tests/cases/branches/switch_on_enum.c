// Each case is an objective, and so is the `default` that is not written.
// expect: all covered
// test-contains: wait_for(AMBER)
enum light { RED, AMBER, GREEN };

int wait_for(enum light light)
{
    switch (light) {
    case RED:
        return 30;
    case AMBER:
        return 3;
    }
    return 0;
}
