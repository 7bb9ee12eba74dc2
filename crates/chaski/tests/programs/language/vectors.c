#include <stdio.h>

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(16)));

static void show(Ints v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

int main(int argc, char **argv)
{
    Ints a = {1, -2, 300, 4}, b = a * a - 3;
    b[argc] = 7;
    show(b / a), show(a < b), show(b >> 1);
    show(__builtin_shufflevector(a, b, 7, 0, 5, 2));
    show(__builtin_convertvector(__builtin_convertvector(a, Floats) * 1.5f, Ints));
    show((Ints)((Bytes)a + (Bytes)b));
}
