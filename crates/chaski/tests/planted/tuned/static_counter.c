// gen: --public-only
static unsigned failures;

void note_failure(void)
{
    failures++;
}

int is_locked_out(int is_admin)
{
    if (failures >= 100) // planted: object-creation
        return is_admin ? 1 : 2;
    return 0;
}
