// module lacks: unsupported | @.src

// module has: data @record, size 24, align 8 = "a\x00\xfe\xff\x00\x00\xc0?", @numbers+8 at 8, @get at 16
int numbers[3], get(void);
struct { char c; short s; float f; int *p; int (*call)(void); } record = {'a', -2, 1.5f, numbers + 2, get};

// module has: @as_integer, size 8, align 8 = "", @numbers-1 at 0
long as_integer = (long)numbers - 1;

// module has: constant @text, size 5, align 1 = "\\\"\n\xe9\x00"
const char text[] = "\\\"\n\xe9";

// module has: @extended, size 16, align 16 = "\x00\x00\x00\x00\x00\x00\x00\x80\xff?"
long double extended = 1;

// module has: data @huge, size 4000000000, align 16 = ""
char huge[4000000000];

// local has: store @per_thread, 1
_Thread_local int per_thread;
void local(void) { per_thread = 1; }

// module has: weak function @optional
// renamed has: call @real_name(@optional)
void optional(void) __attribute__((weak)), spelled(void (*)(void)) __asm__("real_name");
void renamed(void) { spelled(optional); }

// module has: alias @other = @numbers
// through_alias has: store @numbers+4, 1
extern int other[3] __attribute__((alias("numbers")));
void through_alias(void) { other[1] = 1; }

// module has: constructor @early | constructor @late | destructor @late | destructor @early
__attribute__((constructor, destructor)) void late(void) {}
__attribute__((constructor(200), destructor(200))) void early(void) {}
