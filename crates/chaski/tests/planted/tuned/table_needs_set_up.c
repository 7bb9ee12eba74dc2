static unsigned char table[20000];
static void table_init(void)
{
    table[7] = 1;
}
int is_ready(int level)
{
    if (table[7]) // planted: object-creation
        return level > 3 ? 2 : 1;
    return 0;
}
void (*const start)(void) = table_init;
