// expect: all covered
#include <stdio.h>

int copy_comment(FILE *in, FILE *out)
{
    int byte = fgetc(in);
    if (byte != '#')
        return -1;
    while ((byte = fgetc(in)) != EOF)
        fputc(byte, out);
    return 0;
}

int first_number(const char *path)
{
    int number = 0;
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    if (fscanf(file, "%3d", &number) == 1 && number == 404)
        number = -2;
    fclose(file);
    return number;
}
