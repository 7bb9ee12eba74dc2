#include <errno.h>
#include <unistd.h>

static int was_interrupted(void)
{
    return errno == EINTR;
}

int read_byte(int fd, int retries)
{
    unsigned char byte;
    if (read(fd, &byte, 1) == 1)
        return byte;
    if (was_interrupted()) // planted: environment
        return retries > 0 ? -2 : -3;
    return -1;
}
