#include "board.h"

static int total;

static void count(int slot)
{
    total += slot;
}

int has_many_cards(int slots, int strict)
{
    total = 0;
    board_each_slot(slots, count);
    if (total > 5) // planted: environment
        return strict ? 2 : 1;
    return 0;
}
