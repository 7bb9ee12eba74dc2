#include <string.h>

int main(int argc, char **argv)
{
    memcpy(argv, argv[argc], argc - 1); // fault: null-dereference
}
