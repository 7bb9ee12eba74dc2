#include <stdlib.h>

int main(int argc, char **argv)
{
    int *from = malloc(sizeof *from), to[1], first = *from, second = 0;
    if (argc)
        second = first;
    to[0] = second;
    return to[0] + 1; // fault: uninitialised-read
}
