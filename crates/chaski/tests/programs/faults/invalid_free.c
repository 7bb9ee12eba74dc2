#include <stdlib.h>

int main(int argc, char **argv)
{
    char *block = malloc(2);
    free(block + argc); // fault: invalid-free
}
