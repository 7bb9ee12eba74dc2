#include <stdio.h>

int main(int argc, char **argv)
{
    int unset;
    printf("%d\n", unset); // fault: uninitialised-read
}
