/* <errno.h>. */

enum {
    EPERM = 1,
    EBADF = 9,
    ENOMEM = 12,
    EBUSY = 16,
    EINVAL = 22,
    EDOM = 33,
    ERANGE = 34,
    EDEADLK = 35
};

static int error_number;

int *__errno_location(void) { return &error_number; }
