// gen: -c mcdc-unique --engines concolic --steps 200000000
// expect: all covered
// test-contains: by one of its first 64 pairs
#define EITHER(n) (key[n] == 'a' || key[n + 1] == 'b')
#define FOUR(n) EITHER(n) && EITHER(n + 2) && EITHER(n + 4) && EITHER(n + 6)

int opens(const unsigned char key[16])
{
    return FOUR(0) && FOUR(8);
}
