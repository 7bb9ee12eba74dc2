/* The sanitizers stop at each of these, so no passing test may get by them. */
#include <stdlib.h>
#include <string.h>

static const char *maybe(int is_given) { return is_given ? "" : NULL; }
static int compare(const void *a, const void *b) { return a != b; }

int in_memcmp(int it) { return memcmp(maybe(it), "", it & 0); } // fault: null-dereference certain
int in_strncmp(int it) { return strncmp("", maybe(it), it & 0); } // fault: null-dereference certain
int in_strnlen(int it) { return strnlen(maybe(it), it & 0); } // fault: null-dereference certain
int in_memchr(int it) { return !memchr(maybe(it), 1, it & 0); } // fault: null-dereference certain
void in_qsort(int it) { qsort((void *)maybe(it), it & 0, 1, compare); } // fault: null-dereference certain
// gen: --exclude compare
