#include <stdio.h>

int main(int argc, char **argv)
{
    long wide = 0x1122334455667788 + argc;
    int in_register, anywhere;
    __asm__("" : "=r"(in_register) : "0"(wide));
    __asm__("" : "=g"(anywhere) : "0"(&wide));
    printf("%x %d\n", in_register, anywhere == (int)(long)&wide);
}
