#include <signal.h>
static volatile sig_atomic_t interrupted;
static void on_signal(int number) { (void)number; interrupted = 1; }
static int was_interrupted(void)
{
    interrupted = 0;
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    return interrupted;
}
int pause_job(int job)
{
    if (was_interrupted()) // planted: environment
        return job > 9 ? 2 : 1;
    return 0;
}
