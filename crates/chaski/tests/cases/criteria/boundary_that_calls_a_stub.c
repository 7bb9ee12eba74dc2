// gen: -c branch,boundary
// expect: all covered
// test-contains: CHECK_INT(raise_alarm_code[0], 7)
int read_level(int *level);
void raise_alarm(int code);

/* A test that is made from its neighbour must check the calls on its own path. */
int watch(void)
{
    int level;
    if (read_level(&level) != 0) {
        raise_alarm(7);
        return -1;
    }
    return level > 40;
}
