/* Appended to an instrumented test file for a bare target. The bits are static, so each test starts
 * with those of the constructors alone. */

static volatile unsigned char chaski_probe_bits[chaski_probe_row_size];

void __chaski_hit(unsigned label)
{
    chaski_probe_bits[label / 8] |= 1 << label % 8;
}

void __chaski_label(unsigned label, int predicate)
{
    if (predicate)
        __chaski_hit(label);
}

void chaski_after_test(void)
{
    unsigned long at;

    chaski_print_text("probes ");
    for (at = 0; at < sizeof chaski_probe_bits; at++)
        chaski_print_number(chaski_probe_bits[at], 16, 2);
    chaski_putchar('\n');
}
