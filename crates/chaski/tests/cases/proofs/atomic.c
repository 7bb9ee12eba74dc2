/* Another thread may write between any two atomic operations. */
// prove: -c branch
#include <stdatomic.h>
static _Atomic int state;
static int word, plain;

int races(void)
{
    state = 0;
    if (state) // live: a plain read of an atomic
        return 1;
    atomic_store(&state, 0);
    if (atomic_fetch_add(&state, 1)) // live: a read that also writes
        return 2;
    __atomic_store_n(&word, 0, __ATOMIC_SEQ_CST);
    if (!__sync_bool_compare_and_swap(&word, 0, 1)) // live: the other thread won
        return 3;
    if (plain) // uncoverable: plain is true
        return 4;
    return 0;
}

int spurious(void)
{
    int expected = 0;
    if (!atomic_compare_exchange_weak(&state, &expected, 1) && expected == 0) // live: it may fail for no reason
        return 1;
    return 0;
}
