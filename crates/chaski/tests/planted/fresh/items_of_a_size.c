#include <stddef.h>

static int is_blank(const unsigned char *record)
{
    return record[0] == 0 && record[7] == 0; // planted: object-creation
}

int count_blanks(const unsigned char *records, size_t count)
{
    int blanks = 0;
    if (count > 20)
        return -1;
    for (size_t i = 0; i < count; i++)
        blanks += is_blank(records + 8 * i);
    if (blanks == 3) // planted: object-creation
        return count == 3 ? 2 : 1;
    return 0;
}
