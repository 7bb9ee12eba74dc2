// expect: all covered
int read_level(int channel, int *level);
void report(int code);
extern int threshold;

int poll(void)
{
    int level;
    if (read_level(3, &level) != 0)
        return -1;
    if (level > threshold && threshold == 512)
        report(7);
    return 0;
}
