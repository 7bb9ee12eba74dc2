#include <stddef.h>

typedef struct handle handle;
struct base { int kind; };
struct derived { struct base base; long extra; };

handle *open_handle(const char *name, unsigned char key[16]);
int sum(int count, const int values[count], int out[static 1]) __attribute__((nonnull(2)));
void take(struct handle by_value);
void forbidden(void) __attribute__((unavailable));
extern int used, unused;

static inline long extra_of(void *p) { return p ? ((struct derived *)p)->extra : 0; }
