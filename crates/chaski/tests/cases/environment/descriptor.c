// expect: all covered
#include <fcntl.h>
#include <unistd.h>

int has_magic(const char *path)
{
    unsigned char head[2];
    int file = open(path, O_RDONLY);
    if (file < 0)
        return -1;
    long got = read(file, head, sizeof head);
    close(file);
    return got == 2 && head[0] == 0x1f && head[1] == 0x8b ? 1 : 0;
}
