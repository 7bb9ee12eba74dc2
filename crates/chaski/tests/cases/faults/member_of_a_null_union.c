/* It takes no instruction, and yet the sanitizers stop at it. */
#include <stddef.h>

union stream { struct state { int level; } state; union { int level; } inner; char room[16]; };

static union stream *align(union stream *stream, int size) { return size < 16 ? NULL : stream; }

int open_stream(int size)
{
    union stream stream = {{0}};
    struct state *state = &align(&stream, size)->state; // fault: null-dereference certain
    return state ? 1 : 0; // unknown: any
}

int has_level(int size)
{
    union stream stream = {{0}};
    int *level = &align(&stream, size)->inner.level; // fault: null-dereference certain
    return level ? 1 : 0; // unknown: any
}
