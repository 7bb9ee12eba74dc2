#include <stdlib.h>

int main(int argc, char **argv)
{
    char *old = calloc(4, 1), *new = realloc(old, 8);
    return *new + *old; // fault: use-after-free
}
