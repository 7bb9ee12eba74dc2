// flags: -std=c89 -pedantic-errors
int printf(const char *, ...);
int unix, linux;

scale(c, f, p) char c; float f; char *p;
{
    int n = p;
    if (n) return; //= 9 n [F]
    return c * f > 2 ? undeclared(c) : 0; //= 12 c * f > 2 [T]
}

undeclared(c) { switch (c) { case 2: return unix + linux + 7; } return 0; } //= 25 c matches no case [] ; 30 case 2 [T]

main() { printf("%d\n", scale(2, 1.5, (char *)0)); return abs(-1); }

//+ dialect C89
//+ function scale (c: char, f: float, p: char*) int; Source defined thunk
//+ function undeclared (c: int) int; Source defined thunk
//+ function abs (: int) int; Source
//+ global unix int; Source defined
