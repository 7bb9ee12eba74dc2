// expect: all covered
// test-lacks: "built
#include <errno.h>
#include <string.h>
#include <unistd.h>

void stamp(char out[32]) { strcpy(out, "built " __DATE__); }

int shut(int file) { return close(file) < 0 ? -errno : 1; }

int has_operands(int count) { return optind < count ? 1 : 0; }
