/* Needs every kind of test. It is not C++, and has names that the frameworks' headers have too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sensor(int channel), twice(int x);
void idle(void);

void print_error(const char *why), leave(int status), serve(void), fill(unsigned char out[4], int n);
int ticket(int skip), level(void), answer(void), first(FILE *file), ratio(int a, int b);
char *greeting(int formal);
double half(double x);
const int *pick(const int *a, unsigned n);

static int class = 7;
static int y1;

static int fail(int new) { return new + y1++; }

void print_error(const char *why) { printf("error: %s\n", why); }

int ticket(int skip)
{
    static int last = 100;

    if (skip == 1)
        return last++ + twice(1);
    return skip ? fail(last++) : class++;
}

int level(void) { return sensor(2) > 40 ? twice(21) : 0; }

void leave(int status)
{
    if (status == 3)
        exit(status);
    if (status == 4)
        abort();
}

void serve(void)
{
    for (;;)
        idle();
}

char *greeting(int formal)
{
    char *text = malloc(8);

    return text ? strcpy(text, formal ? "Sir" : "Hi") : NULL;
}

int answer(void) { return getchar() == 'y' ? 1 : 0; }

int first(FILE *file) { return fgetc(file) == 'x' ? 1 : 0; }

double half(double x)
{
    if (x > 3)
        return x / 2;
    return -1.5;
}

void fill(unsigned char out[4], int n)
{
    if (n == 9)
        memcpy(out, "\1\0\377a", 4);
}

const int *pick(const int *a, unsigned n) { return n > 2 ? a : NULL; }

int ratio(int a, int b) { return a / b; }
