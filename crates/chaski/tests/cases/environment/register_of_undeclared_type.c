// expect: all covered
// test-contains: LAST_WRITTEN(register_40020004), 0x105)
#define COMMAND (*(volatile unsigned short *)0x40020004u)

int start(void)
{
    COMMAND = 0x105;
    return 0;
}
