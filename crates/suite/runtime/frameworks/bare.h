/* Stubs have no C library to forward to. */
static volatile int chaski_phase = 2;

/* A bare target has no clock, so no test has a time limit. */
#define ALLOW_SECONDS(limit) (void)(limit)

#define CHASKI_MUST_NOT_RETURN(prepare, call, text) \
    do { \
        prepare; \
        if (!chaski_setjmp(chaski_resume)) { \
            (void)(call); \
            chaski_returned(__LINE__, text); \
        } \
    } while (0)
int chaski_setjmp(long *) __asm__("setjmp") __attribute__((__returns_twice__));
static void chaski_returned(int, const char *);
