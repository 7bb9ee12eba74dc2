// expect: all covered
unsigned settle(unsigned phase)
{
    while (phase == 40 || phase == 41) phase ^= 1; // fault: endless-loop certain
    return phase;
}
