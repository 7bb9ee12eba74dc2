static int kept __attribute__((used)); //= exposed
__attribute__((section(".noinit"))) static int placed; //= exposed
static int plain, used;
static int named_outside; //= exposed
__asm__(".quad named_" "outside");
static int aliased; //= exposed
extern int other_name __attribute__((alias("aliased")));
__attribute__((weak)) int replaceable(void) { return 0; } //= exposed
int late(void) { return 0; } //= exposed; opaque: a definition that `#pragma weak` lets another replace
#pragma weak late
__attribute__((signal)) static void tick(void) { plain++; } //= exposed; handler
static int counts(void) //= exposed
{
    static int calls __attribute__((__used__));
    return calls++;
}
static int in_table(void) { return 1; } //= exposed
static int (*const table[])(void) = {in_table}; //= exposed
static int in_string; //= exposed
int barrier(int i) //= exposed; opaque: inline assembly
{
    __asm__("# in_string\n");
    return table[i]();
}
int all(void) { kept = placed + named_outside + aliased + in_string + used; return counts(); }
