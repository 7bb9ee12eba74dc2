// expect: all covered
enum kind { NUMBER, NAME, PAIR };
struct value {
    enum kind kind;
    union { long number; const char *name; struct value *inner; } as;
};

int is_special(const struct value *value)
{
    if (value->kind == NUMBER)
        return value->as.number == 90210 ? 1 : 0;
    if (value->kind == NAME)
        return value->as.name[0] == '$' ? 2 : 0;
    return value->as.inner->kind == NAME ? 3 : 0;
}
