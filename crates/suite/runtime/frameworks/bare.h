/* Stubs have no C library to forward to. */
static volatile int chaski_phase = 2;

/* A bare target has no clock, so no test has a time limit. */
#define ALLOW_SECONDS(limit) (void)(limit)

int chaski_setjmp(long *) __asm__("setjmp") __attribute__((__returns_twice__));
