#include <string.h>

int main(int argc, char **argv)
{
    char name[4];
    strcpy(name, argc ? "four" : ""); // fault: out-of-bounds
}
