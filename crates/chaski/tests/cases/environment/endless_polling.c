// expect: all covered
int next_event(void);
void handle(int event);

void event_loop(void)
{
    for (;;) {
        int event = next_event();
        if (event > 0)
            handle(event);
    }
}
