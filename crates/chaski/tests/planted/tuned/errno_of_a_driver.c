#include <errno.h>

#include "board.h"

int attach(int unit, int retries)
{
    if (board_open(unit) >= 0)
        return 0;
    if (errno == EBUSY) // planted: environment
        return retries > 0 ? 1 : 2;
    return -1;
}
