#include <errno.h>
#include <unistd.h>

static int send_byte(int fd, char byte)
{
    errno = 0;
    return write(fd, &byte, 1) < 0 ? errno : 0;
}

int send_or_wait(int fd, int patience)
{
    if (send_byte(fd, 'x') == EAGAIN) // planted: environment
        return patience > 0 ? 2 : 1;
    return 0;
}
