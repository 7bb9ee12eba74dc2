/* Code that the unit does not show gets at statics through attributes and assembly. */
// prove: -c function,branch
// witness: -O0
static int by_used, by_alias, by_name, never;
static int by_section __attribute__((section("knobs")));
extern int public_name __attribute__((alias("by_alias")));
__asm__(".text\nset_by_name: movl $1, by_name(%rip)\nret");

__attribute__((used)) static void setter(void) { by_used = 1; } // live: assembly may call it
static int target(int n) { return n > 5 ? 1 : 0; } // live: through its alias
int public_target(int n) __attribute__((alias("target")));

int all_set(void)
{
    if (never) // uncoverable: never is true
        return 2;
    return by_used // live: `setter` has run
        && by_section // live: found by the start of its section
        && by_alias // live: written under its other name
        && by_name; // live: written by the assembly
}

#ifdef WITNESS
#include <assert.h>
extern int __start_knobs[];
void set_by_name(void);
int main(void)
{
    setter();
    set_by_name();
    __start_knobs[0] = public_name = 1;
    assert(all_set() == 1 && public_target(6) == 1);
    return 0;
}
#endif
