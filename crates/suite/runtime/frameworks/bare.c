/* The unit's exit and its kin lead here, by the macros before it. */
void chaski_caught_exit(int) __asm__("chaski_unit_exit");
void chaski_caught_exit(int status)
{
    if (!chaski_exit_line)
        chaski_fail(0, "exited with status %d", status);
    if ((status ^ chaski_exit_status) & 0xff)
        chaski_fail(chaski_exit_line, "the exit status is %d, expected %d", status,
                    chaski_exit_status);
    chaski_abandon();
}

static int chaski_may_abort;

static void chaski_expect_abort(void)
{
    chaski_may_abort = 1;
}

void chaski_caught_abort(void) __asm__("chaski_unit_abort");
void chaski_caught_abort(void)
{
    if (!chaski_may_abort)
        chaski_fail(0, "aborted");
    chaski_abandon();
}

/* Finds where .data and .bss start and end, under the names that the linker's own script, those of
 * CMSIS or those of STM32 give these places. */
static int chaski_find_statics(char **edges)
{
#define CHASKI_EDGE(name) extern char chaski_at##name[] __asm__(#name) __attribute__((__weak__))
    CHASKI_EDGE(__data_start);
    CHASKI_EDGE(__data_start__);
    CHASKI_EDGE(_sdata);
    CHASKI_EDGE(__data_end__);
    CHASKI_EDGE(_edata);
    CHASKI_EDGE(__bss_start__);
    CHASKI_EDGE(_sbss);
    CHASKI_EDGE(__bss_start);
    CHASKI_EDGE(__bss_end__);
    CHASKI_EDGE(_ebss);
    CHASKI_EDGE(_end);
    char *here = (char *)&edges;

    edges[0] = chaski_at__data_start__ ? chaski_at__data_start__ : chaski_at_sdata;
    edges[0] = edges[0] ? edges[0] : chaski_at__data_start;
    edges[1] = chaski_at__data_end__ ? chaski_at__data_end__ : chaski_at_edata;
    edges[2] = chaski_at__bss_start__ ? chaski_at__bss_start__ : chaski_at_sbss;
    edges[2] = edges[2] ? edges[2] : chaski_at__bss_start;
    edges[3] = chaski_at__bss_end__ ? chaski_at__bss_end__ : chaski_at_ebss;
    edges[3] = edges[3] ? edges[3] : chaski_at_end;
    return edges[0] && edges[1] && edges[2] && edges[3] && (here < edges[0] || here >= edges[1])
           && (here < edges[2] || here >= edges[3]);
}

/* Finds what newlib has allocated so far, since its statics must go on fitting that. */
static void chaski_find_heap(char **edges)
{
    extern char *chaski_small_heap __asm__("__malloc_sbrk_start") __attribute__((__weak__));
    extern char *chaski_full_heap __asm__("__malloc_sbrk_base") __attribute__((__weak__));
    extern char *chaski_grow(void *, long) __asm__("_sbrk_r") __attribute__((__weak__));
    char *start = &chaski_small_heap ? chaski_small_heap : &chaski_full_heap ? chaski_full_heap : 0;

    edges[0] = edges[1] = start;
    if (start && start != (char *)-1L && chaski_grow)
        edges[1] = chaski_grow(chaski_newlib, 0);
}

/* A piece of static memory that does not start as zeros. The others need no copy. */
struct chaski_block {
    volatile char *place;
    char bytes[32];
};

/* Counts such pieces, and copies them if there is room. */
UNCHECKED static __SIZE_TYPE__ chaski_save(char **edges, struct chaski_block *blocks)
{
    __SIZE_TYPE__ count = 0;
    volatile char *place;
    int part, at;

    for (part = 0; part < 6; part += 2)
        for (place = edges[part]; place < edges[part + 1]; place++) {
            if (!*place)
                continue;
            if (blocks)
                blocks[count].place = place;
            for (at = 0; blocks && at < 32 && place + at < edges[part + 1]; at++)
                blocks[count].bytes[at] = place[at];
            place += 31;
            count++;
        }
    return count;
}

UNCHECKED static void chaski_restore(char **edges, const struct chaski_block *blocks,
                                     __SIZE_TYPE__ count)
{
    volatile char *place;
    int part, at;

    for (part = 0; part < 6; part += 2)
        for (place = edges[part]; place < edges[part + 1]; place++) {
            if (!count || place != blocks->place) {
                *place = 0;
                continue;
            }
            for (at = 0; at < 32 && place + at < edges[part + 1]; at++)
                place[at] = blocks->bytes[at];
            place += 31;
            blocks++;
            count--;
        }
}

/* Define this to act after each test, while its static variables are as it left them. */
void chaski_after_test(void) __attribute__((__weak__));

static void chaski_print_line(const char *start, const char *rest)
{
    chaski_print_text(start);
    chaski_print_text(rest);
    chaski_putchar('\n');
    if (chaski_fflush)
        chaski_fflush(0);
}

/* The name comes first, so that the last line tells which test has crashed or hangs. */
static int chaski_passes(const struct chaski_test *test)
{
    chaski_print_line("run  ", test->name);
    chaski_running = test->name;
    chaski_console = *chaski_standard_stream(1); /* if standard streams */
    if (chaski_setjmp(chaski_test_end))
        return 0;
    chaski_fill(0, "", 0); /* if standard streams */
    chaski_fill(1, "", 0); /* if standard streams */
    *chaski_errno() = 0;
    test->run();
    *chaski_standard_stream(1) = chaski_console; /* if standard streams */
    chaski_print_line("ok   ", test->name);
    return 1;
}

/* Each test starts with the static variables, the C library's among them, as main finds them. */
int main(void)
{
    const struct chaski_test *test;
    struct chaski_block *blocks;
    __SIZE_TYPE__ count;
    char *edges[6];
    int passed = 0;

    if (!chaski_find_statics(edges)) {
        chaski_print_line("cannot restore static variables: the linker script must define _sdata, ",
                          "_edata, _sbss and _ebss, and keep the stack outside them");
        return 2;
    }
    chaski_find_heap(edges + 4);
    count = chaski_save(edges, 0);
    blocks = __builtin_alloca((count + 1) * sizeof *blocks);
    chaski_save(edges, blocks);
    for (test = chaski_tests; test->name; test++) {
        passed += chaski_passes(test);
        if (chaski_after_test)
            chaski_after_test();
        if (chaski_fflush)
            chaski_fflush(0);
        chaski_restore(edges, blocks, count);
    }
    chaski_print_signed(passed);
    chaski_print_text(" of ");
    chaski_print_signed(test - chaski_tests);
    chaski_print_line(" passed", "");
    return passed != test - chaski_tests;
}
