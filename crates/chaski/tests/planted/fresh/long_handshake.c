// gen: --steps 500
int handshake(const unsigned short words[60], int role)
{
    unsigned short expected = 17;
    int step = 0;
    while (step < 60 && words[step] == expected) { // planted: budget
        expected += 1001;
        step++;
    }
    if (step == 60) // planted: budget
        return role == 1 ? 2 : 1;
    return 0;
}
