#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static _Thread_local int calls = 10;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void count(void) { calls++; }

int main(void)
{
    atomic_int number = 5;
    _Atomic double real = 1;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 4, plain = 6;
    printf("%d ", atomic_compare_exchange_strong(&number, &expected, 9));
    printf("%d ", atomic_compare_exchange_strong(&number, &expected, 9));
    printf("%d ", atomic_fetch_xor(&number, 3));
    printf("%d ", atomic_flag_test_and_set(&flag));
    printf("%d ", __sync_nand_and_fetch(&plain, 3));
    number *= 3, real /= 8;
    atomic_thread_fence(memory_order_seq_cst);
    pthread_mutex_lock(&lock);
    pthread_once(&once, count), pthread_once(&once, count);
    printf("%d %g %d %d\n", number, real, calls, pthread_mutex_trylock(&lock));
    return pthread_mutex_unlock(&lock);
}
