// criteria: loop
static int rounds(int n)
{
    int i, j, sum = 0;
    for (i = 0; i < n; i++)
    //+ for (i = 0; i < n; i++) runs zero times
    //- for (i = 0; i < n; i++) runs once
    //+ for (i = 0; i < n; i++) runs more than once
        for (j = 0; j < i; j++) sum++;
        //+ for (j = 0; j < i; j++) runs zero times
        //+ for (j = 0; j < i; j++) runs once
        //- for (j = 0; j < i; j++) runs more than once
    do sum++; while (sum < 0);
    //+ do runs once
    //- do runs more than once
    do sum++; while (0);
    for (;;) { switch (n) { default: break; } if (++sum % 2) break; }
    //+ for (;;) runs once
    //+ for (;;) runs more than once
    while (n) goto out;
    //+ while (n) runs zero times
    //+ while (n) runs once
    //- while (n) runs more than once
out:
    if (n) goto inside;
    while (sum < 9) { inside: sum++; }
    while (n > 0) return n > 1 ? rounds(0) : sum;
    //+ while (n > 0) runs zero times
    //+ while (n > 0) runs once
    //- while (n > 0) runs more than once
    return sum;
}

int main(void) { return rounds(2); }
