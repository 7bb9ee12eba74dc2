// expect: all covered
// expect: no white-box
struct link { int value; struct link *next; };

int third_is_double(const struct link *head)
{
    int length = 0;
    for (const struct link *at = head; at; at = at->next) {
        if (++length == 3 && at->value == 2 * (head->value & 0xff) + 1000)
            return 1;
        if (at->next == head)
            return -1;
    }
    return 0;
}
