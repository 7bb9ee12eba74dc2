// input: 12 -0x1f 017 3.5e2 word,rest
// input: second line
// input: xyz
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    int a, b, c, used;
    double real;
    char word[8], rest[8], line[8], *long_line = NULL;
    int count = scanf("%d %i %i %lf %7[^,],%7s ", &a, &b, &c, &real, word, rest);
    printf("%d: %d %d %d %g %s %s\n", count, a, b, c, real, word, rest);
    puts(fgets(line, sizeof line, stdin));
    size_t capacity = 0;
    printf("%zd ", getline(&long_line, &capacity, stdin));
    fputs(long_line, stdout);
    free(long_line);
    ungetc(getchar() - 1, stdin);
    printf("%zu ", fread(line, 1, sizeof line, stdin));
    printf("%.3s %d %d\n", line, feof(stdin), getchar());

    unsigned char byte;
    float narrow;
    long double wide;
    count = sscanf("ff:skip 0.1 0.1x", "%hhx:%*s %f %Lf%n%d", &byte, &narrow, &wide, &used, &a);
    printf("%d: %d %a %La %d\n", count, byte, narrow, wide, used);
    printf("%d %d\n", sscanf("", "%d", &a), sscanf("-", "%d", &a));
}
