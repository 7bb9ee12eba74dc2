/* What a handler writes may change between any two statements. */
// prove: -c branch
// config: project.interrupts = ["*_isr"]
static int ticks, pending, received, calm, phase;

static void count(void) { ticks = 1; }
void timer_isr(void)
{
    count();
    if (phase == 1) // live: it interrupts `waits` half way
        ticks = 2;
}
__attribute__((signal)) static void on_signal(void) { pending = 1; }
void uart_isr(int **slot) { received = 1; **slot = 1; }
void not_a_handler(void) { calm = 1; }

int waits(int *shared)
{
    phase = 1;
    phase = 0;
    ticks = pending = calm = 0;
    if (calm) // uncoverable: calm is true
        return 1;
    if (ticks) // live: written by a function that a handler calls
        return 2;
    if (pending) // live: a handler by its attribute
        return 3;
    if (received != received) // live: it changes between the reads
        return 4;
    *shared = 0;
    if (*shared) // live: a handler writes through a pointer
        return 5;
    return 0;
}
