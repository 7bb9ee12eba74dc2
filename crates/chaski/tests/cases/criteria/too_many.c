// gen: -c mcc,decision
// expect: all covered
#define EITHER(n) (bits & 1u << (n) || bits & 256u << (n))
#define FOUR(n) EITHER(n) && EITHER(n + 1) && EITHER(n + 2) && EITHER(n + 3)

int is_complete(unsigned bits)
{
    return FOUR(0) && FOUR(4); // unknown: unsupported
}
