// expect: all covered
// test-contains: CHECK_INT(level, 7);
static int level = 7;

void set_level(int wanted)
{
    if (wanted > 100)
        level = wanted;
}
