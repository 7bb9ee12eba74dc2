/* A register's page is kept inaccessible. When the code touches it, the page is opened and given
 * the answer, the processor takes one step, and the page is closed again. */
static struct chaski_register *chaski_registers;
#if !defined __CHASKI_TWIN__ && !(defined __linux__ && (defined __x86_64__ || defined __i386__))
#error "registers can be scripted on x86 Linux only"
#endif
struct chaski_register {
    struct chaski_stub *stub;
    char *address;
    unsigned long size, written;
    struct chaski_register *next;
};
static struct chaski_register *chaski_writing;

/* The C library's struct sigaction, and the places of processor state in a signal's context. */
struct chaski_action {
    void (*handler)(int, char **, unsigned long *);
    unsigned long mask[128 / sizeof(long)];
    int flags;
    void (*restorer)(void);
};
#if __SIZEOF_POINTER__ == 8
enum { chaski_fault_address = 2, chaski_rip = 21, chaski_eflags = 22, chaski_error_code = 24 };
#else
enum { chaski_fault_address = 3, chaski_rip = 19, chaski_eflags = 21, chaski_error_code = 18 };
#endif
enum { chaski_trap_flag = 0x100 };
static struct chaski_action chaski_old_action;

static char *chaski_page_of(char *address)
{
    return (char *)((unsigned long)address & ~4095ul);
}

static void chaski_protect_registers(int access)
{
    const struct chaski_register *each;

    for (each = chaski_registers; each; each = each->next)
        chaski_mprotect(chaski_page_of(each->address), 4096, access);
}

/* Whether an instruction that writes memory reads it first, as `orl $1, (%rax)` does. */
static int chaski_also_reads(const unsigned char *code)
{
    while (*code == 0x66 || *code == 0x67 || *code == 0xf0 || (*code & 0xf0) == 0x40)
        code++;
    if (*code == 0x0f)
        return (code[1] >= 0xa4 && code[1] <= 0xbb) || code[1] == 0xc0 || code[1] == 0xc1;
    return *code < 0x40 || (*code >= 0x80 && *code <= 0x87) || *code == 0xc0 || *code == 0xc1
           || (*code >= 0xd0 && *code <= 0xd3) || *code >= 0xf6;
}

static void chaski_before_access(int number, char **information, unsigned long *context)
{
    char *address = information[chaski_fault_address];
    int writes = (context[chaski_error_code] & 2) != 0, is_ours = 0;
    struct chaski_register *each, *touched = 0;

    for (each = chaski_registers; each; each = each->next) {
        is_ours |= chaski_page_of(each->address) == chaski_page_of(address);
        if (each->address == address)
            touched = each;
    }
    if (!is_ours) {
        chaski_sigaction(number, &chaski_old_action, 0);
        return;
    }
    chaski_protect_registers(3 /* PROT_READ | PROT_WRITE */);
    chaski_copy(chaski_page_of(address), 0, 4096);
    if (touched && (!writes || chaski_also_reads((const unsigned char *)context[chaski_rip])))
        chaski_copy(address, chaski_called(touched->stub, 0), touched->size);
    chaski_writing = writes ? touched : 0;
    context[chaski_eflags] |= chaski_trap_flag;
}

static void chaski_after_access(int number, char **information, unsigned long *context)
{
    (void)number;
    (void)information;
    if (chaski_writing)
        chaski_copy(&chaski_writing->written, chaski_writing->address,
                    chaski_writing->size < sizeof(long) ? chaski_writing->size : sizeof(long));
    chaski_protect_registers(0);
    context[chaski_eflags] &= ~(unsigned long)chaski_trap_flag;
}

void chaski_shadow_mapping(unsigned long *scale, unsigned long *offset)
    __asm__("__asan_get_shadow_mapping") __attribute__((__weak__));

/* AddressSanitizer reserves a range for its shadow, which on x86-64 holds the system registers of
 * a Cortex-M. A page there is taken from it, and gets a shadow that allows every access. */
static int chaski_map_page(char *page)
{
    enum { anonymous = 0x22, replacing = 0x10, not_replacing = 0x100000 };
    unsigned long scale, offset, address = (unsigned long)page;
    char *shadow;

    if (chaski_mmap(page, 4096, 0, anonymous | not_replacing, -1, 0) == page)
        return 1;
    if (!chaski_shadow_mapping)
        return 0;
    chaski_shadow_mapping(&scale, &offset);
    if (address < offset || address - offset > ~0ul >> scale)
        return 0;
    shadow = chaski_page_of((char *)((address >> scale) + offset));
    return chaski_mmap(page, 4096, 0, anonymous | replacing, -1, 0) == page
           && chaski_mmap(shadow, 4096, 1 /* PROT_READ */, anonymous | replacing, -1, 0) == shadow;
}

static void chaski_map_register(struct chaski_stub *stub, unsigned long address,
                                unsigned long size)
{
    static struct chaski_action action;
    struct chaski_register *added = (struct chaski_register *)chaski_calloc(1, sizeof *added);
    struct chaski_register *other = chaski_registers;
    char *page = chaski_page_of((char *)address);

    while (other && chaski_page_of(other->address) != page)
        other = other->next;
    if (!other && (!page || !chaski_map_page(page)))
        chaski_fail(0, "cannot map the register at 0x%lx", address);
    if (!chaski_registers) {
        action.flags = 0x48000004; /* SA_NODEFER | SA_ONSTACK | SA_SIGINFO */
        action.handler = chaski_before_access;
        chaski_sigaction(11 /* SIGSEGV */, &action, &chaski_old_action);
        action.handler = chaski_after_access;
        chaski_sigaction(5 /* SIGTRAP */, &action, 0);
    }
    added->stub = stub;
    added->address = (char *)address;
    added->size = size;
    added->next = chaski_registers;
    chaski_registers = added;
}

static unsigned long chaski_last_written(const struct chaski_stub *stub)
{
    const struct chaski_register *each = chaski_registers;

    while (each->stub != stub)
        each = each->next;
    return each->written;
}
