#include <stdlib.h>

int main(int argc, char **argv)
{
    void *block = malloc(1);
    free(block);
    free(block); // fault: double-free
}
