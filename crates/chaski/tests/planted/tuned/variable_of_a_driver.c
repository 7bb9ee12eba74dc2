extern int link_state;
void link_poll(int port);
int came_up(int port, int quiet)
{
    link_state = 0;
    link_poll(port);
    if (link_state == 2) // planted: environment
        return quiet ? 1 : 2;
    return 0;
}
