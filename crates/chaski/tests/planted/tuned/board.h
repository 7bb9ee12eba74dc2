void board_each_slot(int slots, void (*visit)(int slot));
int board_open(int unit);
