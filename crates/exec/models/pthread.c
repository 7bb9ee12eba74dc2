/* <pthread.h>: mutexes and one-time initialisation, in a program with one thread. */
#include "errno.c"
#include "primitives.h"

enum { MUTEX_NORMAL, MUTEX_RECURSIVE, MUTEX_CHECKED, MUTEX_ADAPTIVE, MUTEX_DESTROYED = -1 };

/* Laid out as `pthread_mutex_t`, whose static initialisers set `kind`. */
typedef struct {
    int locked;
    unsigned depth;
    int unused[2];
    int kind;
    int padding[5];
} Mutex;

/* A `pthread_mutexattr_t` is just the kind. */
int pthread_mutexattr_init(int *attributes) { return *attributes = MUTEX_NORMAL; }
int pthread_mutexattr_destroy(int *attributes) { return 0; }

int pthread_mutexattr_settype(int *attributes, int kind)
{
    if ((unsigned)kind > MUTEX_ADAPTIVE)
        return EINVAL;
    *attributes = kind;
    return 0;
}

int pthread_mutex_init(Mutex *mutex, const int *attributes)
{
    *mutex = (Mutex){.kind = attributes ? *attributes : MUTEX_NORMAL};
    return 0;
}

int pthread_mutex_destroy(Mutex *mutex)
{
    if (mutex->locked)
        return EBUSY;
    mutex->kind = MUTEX_DESTROYED;
    return 0;
}

static int is_destroyed(const Mutex *mutex)
{
    if (mutex->kind < MUTEX_DESTROYED || mutex->kind > MUTEX_ADAPTIVE)
        __chaski_unsupported("a mutex of an unknown kind");
    return mutex->kind == MUTEX_DESTROYED;
}

static int try_lock(Mutex *mutex)
{
    if (is_destroyed(mutex))
        return EINVAL;
    if (mutex->kind == MUTEX_RECURSIVE)
        mutex->depth++;
    else if (mutex->locked)
        return EBUSY;
    mutex->locked = 1;
    return 0;
}

int pthread_mutex_trylock(Mutex *mutex) { return try_lock(mutex); }

int pthread_mutex_lock(Mutex *mutex)
{
    int error = try_lock(mutex);
    if (error != EBUSY)
        return error;
    if (mutex->kind != MUTEX_CHECKED)
        __chaski_unsupported("waiting for a mutex that is already locked");
    return EDEADLK;
}

int pthread_mutex_unlock(Mutex *mutex)
{
    if (is_destroyed(mutex))
        return EINVAL;
    if (!mutex->locked)
        return mutex->kind == MUTEX_RECURSIVE || mutex->kind == MUTEX_CHECKED ? EPERM : 0;
    if (mutex->kind != MUTEX_RECURSIVE || --mutex->depth == 0)
        mutex->locked = 0;
    return 0;
}

static int run_once(int *state, void (*function)(void))
{
    enum { RUNNING = 1, DONE = 2 };
    if (*state & DONE)
        return 0;
    if (*state == RUNNING)
        __chaski_unsupported("waiting for an initialisation that is under way");
    *state = RUNNING;
    function();
    *state = DONE;
    return 0;
}

int pthread_once(int *state, void (*function)(void)) { return run_once(state, function); }
void call_once(int *state, void (*function)(void)) { run_once(state, function); }
