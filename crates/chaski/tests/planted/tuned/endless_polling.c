int device_is_ready(void);

static int wait_for_device(void)
{
    int polls = 0;
    while (polls < 5000 && !device_is_ready()) // planted: environment
        polls++;
    return polls;
}

int start(int may_retry)
{
    if (wait_for_device() >= 5000) // planted: environment
        return may_retry ? 1 : -1;
    return 0;
}
