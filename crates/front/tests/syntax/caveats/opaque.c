#include <setjmp.h>
struct pair { int a, b; };
_Noreturn void stop(void);
void use(int, int);
void empty(void) { __asm__ volatile(""); } //= exposed; opaque: inline assembly
void fence(void) { __sync_synchronize(); } //= exposed; opaque: a memory fence
void twice(jmp_buf to) { if (setjmp(to)) return; } //= exposed; opaque: a call that returns twice
int asks(int x) { if (__builtin_constant_p(x)) return 1; return 0; } //= exposed; opaque: a value that comes from `__builtin_constant_p`
extern char *somewhere;
enum { ROOM = __builtin_constant_p(somewhere) };
typedef char sized[1 + ROOM];
int indirectly(void) { if (sizeof(sized) > 1) return 1; return 0; } //= exposed; opaque: a value that comes from `__builtin_constant_p`
int blank(void) { int u, v; return u + 1 == v + 1; } //= exposed; opaque: arithmetic on an uninitialised variable
int copies(volatile struct pair *p) { struct pair c = *p; return c.a; } //= exposed; opaque: a copy of a volatile struct
void leaves(int x) { use((stop(), 1), x + 1); } //= exposed; opaque: an operand that may not return, beside one that may come first; unordered
int lists(int x) { int a[] = {x++, x++}; return a[0]; } //= exposed; opaque: an assignment whose order among other operands is open
void races(int x) { use(x++, x); } //= exposed; opaque: an assignment whose order among other operands is open
int look(void);
void stores(int *p) { use(*p = 1, look()); } //= exposed; opaque: an assignment whose order among other operands is open; unordered
int statement(int *p) { return ({ *p = 1; 0; }) + *p; } //= exposed; opaque: an assignment whose order among other operands is open
static int *const cell = &(int){0};
int literal(void) { return *cell; } //= exposed; opaque: a value that comes from a writable compound literal
int jumps(void) { void *to = &&end; goto *to; end: return 0; } //= exposed; opaque: the address of a label
void *caller(void) { return __builtin_return_address(0); } //= exposed; opaque: the intrinsic `llvm.returnaddress`
int clear(int x, int *p) { int y; if (x) y = 1; p[x++] = y; x = x + 1; if (x) stop(); return x; }
