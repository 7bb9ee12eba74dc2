// expect: all covered
// test-contains: ALLOCATE(sizeof *job)
#include <stdlib.h>

struct job { char *name; int done; };

int retire(struct job *job)
{
    int done = job->done;
    free(job->name);
    free(job);
    return done ? 1 : 0;
}
