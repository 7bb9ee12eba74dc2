#include <stdio.h>

static int falls(int x)
{
    int sum = 0;
    switch (x) {
    case 1: sum++; __attribute__((fallthrough)); //= 5 case 1 [T]
    case 2: //= 5 case 2 []
    again: case 'c': sum += 2; //= 12 case 'c' []
    default: sum += 4; break; //= 5 default []
    case 10 ... 20: if (++sum < 2) goto again; //= 5 case 10 ... 20 [T] ; 25 ++sum < 2 [T]
    case 1 ? 30 : 31 /* : */ : //= 5 case 1 ? 30 : 31 []
        ;
        int late = x;
        sum += late;
    }
    return sum;
}

static int absent_default(int x, int y)
{
    for (; y < 2; y++) //= 12 y < 2 [TF]
        switch (x + y) { //= 17 x + y matches no case [T]
        case 0: switch (y) { default: continue; } //= 9 case 0 [T] ; 30 default [T]
        case 5: return -1; //= 9 case 5 []
        }
    return y;
}

static int no_block(int x, int y)
{
    if (y) switch (x) case 1: case 2: x += 10; else x = -x; //= 9 y [TF] ; 20 x matches no case [T] ; 23 case 1 [T] ; 31 case 2 []
    switch (x) default: if (y) case 11: x++; else case 12: x--; //= 16 default [T] ; 29 y [TF] ; 32 case 11 [T] ; 51 case 12 []
    switch (x); //= 13 x matches no case [T]
    return x;
}

static int duff(int count)
{
    int rounds = (count + 2) / 3, sum = 0;
    switch (count % 3) { //= 13 count % 3 matches no case []
    case 0: do { sum += 1; //= 5 case 0 []
    case 2:      sum += 10; //= 5 case 2 [T]
    case 1:      sum += 100; //= 5 case 1 []
            } while (--rounds > 0); //= 22 --rounds > 0 [TF]
    }
    return sum;
}

int main(void)
{
    printf("%d %d ", falls(1), falls(15));
    printf("%d %d\n", absent_default(0, 0), duff(5));
    printf("%d %d %d\n", no_block(1, 1), no_block(7, 0), no_block(3, 1));
    return 0;
}
