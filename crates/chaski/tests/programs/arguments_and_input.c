// args: -v 'two words'
// input: 17 25
#include <stdio.h>

int main(int count, char **words)
{
    int a, b;
    for (int i = 1; i < count; i++)
        printf("%d: [%s]\n", i, words[i]);
    if (scanf("%d %d", &a, &b) != 2)
        return 1;
    fprintf(stderr, "read %d and %d\n", a, b);
    return a + b;
}
