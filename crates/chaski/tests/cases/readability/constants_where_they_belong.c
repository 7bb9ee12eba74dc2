// expect: all covered
// test-contains: .kind = SHAPE_STAR
// test-contains: , true)
// test-lacks: , FAULT_ERROR)
#define SHAPE_DOT 1
#define SHAPE_LINE 2
#define SHAPE_STAR 4
#define true 1
#define false 0

typedef int my_bool;
enum fault { FAULT_NONE, FAULT_ERROR };
struct shape { int kind; enum fault fault; };

int is_flat(const struct shape *shape)
{
    if (shape->kind == SHAPE_DOT || shape->kind == SHAPE_LINE)
        return 2;
    return 3;
}

my_bool is_pointed(const struct shape *shape)
{
    switch (shape->kind) {
    case SHAPE_STAR:
        return true;
    default:
        return false;
    }
}

int check(const struct shape *shape)
{
    if (shape->fault == FAULT_ERROR)
        return 0;
    return 1;
}
