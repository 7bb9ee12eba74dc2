// prove: -c branch --steps 50000000
struct pair { int a, b; };

int second(struct pair *p, struct pair *q, int stop)
{
    struct pair *current = p;
    int *field, value;

    for (int i = 0;; i++) {
        field = &current->b;
        if (stop == i || i >= 1)
            break;
        current = q;
    }
    value = *field;
    return q ? value : 77; // live: the loop may end before it looks at q
}
