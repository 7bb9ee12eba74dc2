int global, table[4];
struct item { int a, b; int (*call)(int); struct item *next; };
int next(void), two(int, int), take(const void *, int);
void all(int x, int y, struct item *p)
{
    struct item local = {.a = next(), .b = x};
    struct item both = { //= unordered
        .a = next(), //= unordered
        .b = global}; //= unordered
    take(&y, next());
    take(table, next());
    take("text", next());
    x = two(x, next()) + 1;
    two(y, next()); //= unordered
    two(global, //= unordered
        next()); //= unordered
    two(next(), next()); //= unordered
    two(next(), x ? 1 : 2); //= unordered
    global = next();
    global += next(); //= unordered
    table[x] = next();
    table[global] = next(); //= unordered
    p->a = local.a = next();
    p->next->a = next(); //= unordered
    p->call(global);
    p->call(next()); //= unordered
    x = global && next() || (global, next());
    x = global + __builtin_popcount(global) + both.a;
    int rows[global][next()]; //= unordered
}
