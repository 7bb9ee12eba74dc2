// expect: all covered
struct account { long balance; };

int move_all(struct account *from, struct account *to)
{
    if (from == to)
        return -1;
    to->balance = from->balance;
    from->balance = 0;
    return 0;
}
