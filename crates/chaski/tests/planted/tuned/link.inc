int link_state;
void link_poll(int port) { link_state = port == 7 ? 2 : 1; }
