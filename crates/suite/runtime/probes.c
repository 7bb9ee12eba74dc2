/* Appended to an instrumented test file, so it sees the runner's variables and has no macros.
 * Each test has a row of bits in a mapped file, where they outlive a crash. Row 0 is for what
 * fires outside any test, as in a constructor. */

static unsigned char *chaski_probe_rows;

/* What this process has recorded already. A loop's probes get no further than this. */
unsigned char __chaski_recorded[8 * chaski_probe_row_size];

void (*chaski_probe_dlsym(void *, const char *))(void) __asm__("dlsym");

__attribute__((__no_sanitize__("address", "undefined"))) static void chaski_probe_map(void)
{
    void *next = (void *)-1L;
    int file = ((int (*)(const char *, int, ...))chaski_probe_dlsym(next, "open"))("probes", 2);

    chaski_probe_rows = ((unsigned char *(*)(void *, unsigned long, int, int, int, long))
                             chaski_probe_dlsym(next, "mmap"))(0, chaski_probe_file_size, 3, 1, file, 0);
}

__attribute__((__constructor__(101))) static void chaski_probe_start(void)
{
    if (!chaski_probe_rows)
        chaski_probe_map();
}

__attribute__((__no_sanitize__("address", "undefined"))) void __chaski_hit(unsigned label)
{
    unsigned long row = chaski_current ? chaski_current - chaski_tests + 1 : 0;

    if (chaski_is_over) /* if C++ */
        return; /* if C++ */
    if (!chaski_probe_rows)
        chaski_probe_map();
    chaski_probe_rows[row * chaski_probe_row_size + label / 8] |= 1 << label % 8;
    __chaski_recorded[label] = 1;
}

__attribute__((__no_sanitize__("address", "undefined"))) void __chaski_label(unsigned label,
                                                                             int predicate)
{
    if (predicate && !__chaski_recorded[label])
        __chaski_hit(label);
}
