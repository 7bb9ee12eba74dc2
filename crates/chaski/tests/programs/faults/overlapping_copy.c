#include <string.h>

int main(int argc, char **argv)
{
    char text[] = "overlap";
    memcpy(text + argc, text, 4); // fault: overlapping-copy
}
