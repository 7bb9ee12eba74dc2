/* Only calls with this sixth argument get past the sandbox's filter with a file name. */
#define CHASKI_PASS 0x63686173

#define CHASKI_NO_FOLDER (-100L) /* AT_FDCWD */

/* A system call that no stub and no filter takes. It gives an error as a negative number. */
UNCHECKED static long chaski_kernel(long number, long a, long b, long c, long d, long e)
{
#ifndef __x86_64__
#error "The sandbox in which main runs needs Linux on x86-64."
#endif
    __asm__ __volatile__("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9d; syscall; xor %%r9d, %%r9d"
                         : "+a"(number)
                         : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e), "i"(CHASKI_PASS)
                         : "rcx", "r8", "r9", "r10", "r11", "memory");
    return number;
}

static char chaski_scratch[1024];

/* Spells a name from `base`, above which `..` does not lead. There are no symbolic links. */
UNCHECKED static int chaski_confine(char *path, long room, const char *base, const char *name)
{
    long floor, end = 0, start;

    while (*base)
        path[end++] = *base++;
    for (floor = end; *name; name += *name == '/') {
        start = end;
        for (path[end++] = '/'; *name && *name != '/' && end < room; name++)
            path[end++] = *name;
        if (end >= room - 1)
            return 0;
        if (end - start == 3 && path[start + 1] == '.' && path[start + 2] == '.') {
            for (end = start - (start > floor); path[end] != '/';)
                end--;
        } else if (end - start == 1 || (end - start == 2 && path[start + 1] == '.')) {
            end = start;
        }
    }
    path[end] = 0;
    return 1;
}

/* Points the name at `argument` into the scratch folder, or gives an error. If it is relative to a
 * descriptor, that is the argument before it. */
UNCHECKED static long chaski_redirect(long *argument, int has_folder, char *path, long room)
{
    const char *name = (const char *)*argument;
    int is_relative = has_folder && (int)argument[-1] != CHASKI_NO_FOLDER;

    if (!name || !*name)
        return is_relative ? 0 : -2 /* ENOENT */;
    *argument = (long)path;
    if (!chaski_confine(path, room, is_relative && *name != '/' ? "." : chaski_scratch, name))
        return -36; /* ENAMETOOLONG */
    return 0;
}

/* Makes a system call that the filter has stopped. Sanitizers and coverage tools keep their files. */
UNCHECKED static void chaski_on_system_call(int signal_number, void *cause, void *context)
{
    long *registers = (long *)context + 5, number = ((int *)cause)[6], a[5], result = 0;
    int has_folder = number >= 257; /* from openat on */
    int has_two = number == 82 || number == 86 || number == 264 || number == 265 || number == 316;
    char first[4096], second[4096];

    (void)signal_number;
    a[0] = registers[8], a[1] = registers[9], a[2] = registers[12];
    a[3] = registers[2], a[4] = registers[0];
    if (number == 231) { /* exit_group */
        chaski_carry(1);
    } else if (chaski_phase && number == 79) { /* getcwd */
        if (a[1] >= 2)
            ((char *)a[0])[0] = '/', ((char *)a[0])[1] = 0;
        registers[13] = a[1] >= 2 ? 2 : -34 /* ERANGE */;
        return;
    } else if (chaski_phase) {
        result = chaski_redirect(a + has_folder, has_folder, first, sizeof first);
        if (has_two && !result)
            result = chaski_redirect(a + (has_folder ? 3 : 1), has_folder, second, sizeof second);
    }
    registers[13] = result ? result : chaski_kernel(number, a[0], a[1], a[2], a[3], a[4]);
}
/* A report needs the executable for its function names. */
void __asan_on_error(void);
UNCHECKED void __asan_on_error(void)
{
    chaski_phase = chaski_is_program ? 0 : chaski_phase;
}

/* Adds to a filter: system call `number` is let through if the 32 bits at `offset` are `value`. */
static unsigned long *chaski_allow(unsigned long *code, unsigned long number, unsigned long offset,
                                   unsigned long value, unsigned long otherwise)
{
    *code++ = 0x15 | 4UL << 24 | number << 32; /* if it is another, skip 4 */
    *code++ = 0x20 | offset << 32;             /* load */
    *code++ = 0x15 | 1UL << 24 | value << 32;
    *code++ = 0x06 | 0x7fff0000UL << 32; /* return SECCOMP_RET_ALLOW */
    *code++ = 0x06 | otherwise << 32;
    return code;
}

/* From here on the kernel refuses all that reaches outside this process, whichever function asks:
 * programs, threads, sockets, signals to others, symbolic links and changes of directory. */
static int chaski_enter_sandbox(void)
{
    /* Memory, clocks, the process's own state, and descriptors that are open. */
    static const unsigned short harmless[] = {
        0, 1, 3, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 22, 23, 24, 25, 26, 28, 32, 33,
        35, 36, 37, 38, 39, 40, 60, 63, 72, 73, 74, 75, 77, 91, 93, 95, 96, 97, 98, 99, 100, 102,
        104, 107, 108, 110, 131, 186, 201, 202, 204, 217, 221, 228, 229, 230, 270, 271, 292, 293,
        318, 326};
    /* Those with a file name, getcwd and exit_group. */
    static const unsigned short stopped[] = {
        2, 4, 6, 21, 76, 79, 82, 83, 84, 85, 86, 87, 89, 90, 92, 94, 132, 137, 231, 235, 257, 258,
        260, 261, 262, 263, 264, 265, 267, 268, 269, 280, 316, 332, 439};
    const unsigned long refuse = 0x50000 | 38 /* ENOSYS */, trap = 0x30000;
    unsigned long filter[600], *code = filter, program[2], action[19] = {0}, at;
    unsigned long self = (unsigned long)chaski_kernel(39 /* getpid */, 0, 0, 0, 0, 0);

    *code++ = 0x20 | 4UL << 32; /* Other instruction sets have other numbers. */
    *code++ = 0x15 | 1UL << 16 | 0xc000003eUL << 32;
    *code++ = 0x06 | refuse << 32;
    *code++ = 0x20;
    for (at = 0; at < sizeof harmless / sizeof *harmless; at++)
        code = chaski_allow(code, harmless[at], 0, harmless[at], refuse);
    for (at = 0; at < sizeof stopped / sizeof *stopped; at++)
        code = chaski_allow(code, stopped[at], 56 /* the sixth argument */, CHASKI_PASS, trap);
    code = chaski_allow(code, 62 /* kill */, 16 /* the first argument */, self, refuse);
    code = chaski_allow(code, 234 /* tgkill */, 16, self, refuse);
    code = chaski_allow(code, 302 /* prlimit */, 16, 0, refuse);
    *code++ = 0x06 | refuse << 32;
    program[0] = (unsigned long)(code - filter);
    program[1] = (unsigned long)filter;
    action[0] = (unsigned long)chaski_on_system_call;
    action[17] = 0x40000004; /* SA_SIGINFO | SA_NODEFER */
    return chaski_sigaction(31 /* SIGSYS */, action, 0) == 0
           && chaski_kernel(157 /* prctl */, 38 /* PR_SET_NO_NEW_PRIVS */, 1, 0, 0, 0) == 0
           && chaski_kernel(157, 22 /* PR_SET_SECCOMP */, 2, (long)program, 0, 0) == 0;
}
