#include "board.h"

#include <errno.h>

void board_each_slot(int slots, void (*visit)(int slot))
{
    for (int slot = 0; slot < slots && slot < 8; slot++)
        visit(slot);
}

int board_open(int unit)
{
    if (unit < 4)
        return unit;
    errno = unit < 8 ? EBUSY : ENODEV;
    return -1;
}
