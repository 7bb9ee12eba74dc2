#include <stdlib.h>

int main(int argc, char **argv)
{
    int *from = malloc(sizeof *from), copy = *from;
    free(from);
    return copy > 0; // fault: uninitialised-read
}
