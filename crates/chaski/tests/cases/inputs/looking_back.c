/* A pointer that the code indexes backwards points into the middle of its buffer. */
// expect: all covered

struct key { int is_possible, is_required; const char *name; };
struct stack { struct key *top; };

int pop(struct stack *stack)
{
    struct key *key = stack->top - 1;
    if (key->is_possible && key->is_required)
        return 1;
    return stack->top[-2].name && stack->top[-2].name[0] == 'x' ? 2 : 0;
}

int follows_escape(const unsigned char *cursor)
{
    return cursor[0] == 'n' && cursor[-1] == 27 ? 1 : 0;
}

/* A string begins where its pointer is. */
int before_text(char *text)
{
    return text[-1]; // fault: out-of-bounds conditional
}

/* No test gets there by an index of 0, which the sanitizers would stop at. */
int previous(const int *values, unsigned long position)
{
    return values[position - 1] == 3 ? 1 : 0;
}

int wraps(const unsigned char *start, unsigned long distance)
{
    return start + distance < start ? 1 : 0; // unknown: any
}

int fills(const int *values, unsigned long position, void *other)
{
    int copies[4] = {[0 ... 1] = values[position & 1], [2 ... 3] = *(int *)other};
    return copies[1] == copies[2] ? 1 : 0;
}
