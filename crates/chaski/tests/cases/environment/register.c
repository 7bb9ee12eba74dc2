// expect: all covered
#define STATUS (*(volatile unsigned *)0x40020000u)
#define COMMAND (*(volatile unsigned *)0x40020004u)

int wait_for_edge(void)
{
    unsigned first = STATUS;
    COMMAND = 5;
    if (STATUS != first)
        return 1;
    return 0;
}
