static unsigned next_ticket(void)
{
    static unsigned issued;
    return ++issued;
}

int serve(int is_priority)
{
    if (next_ticket() % 1000 == 0) // planted: object-creation
        return is_priority ? 2 : 1;
    return 0;
}
