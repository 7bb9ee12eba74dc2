// gen: --engines fuzz
// expect: all covered
#include <string.h>

void flash_write(unsigned page, unsigned offset, const void *data, unsigned size);
void flash_read(unsigned page, unsigned offset, void *data, unsigned size);

int store_serial(unsigned page)
{
    static const char serial[] = "Zq8#k2Lw-0Xv7Rr_";
    char tail[12];
    flash_write(page, 64, serial, 16);
    flash_read(page, 68, tail, sizeof tail);
    unsigned difference = 0;
    for (unsigned i = 0; i < sizeof tail; i++)
        difference = difference * 2654435761u + (unsigned)(tail[i] ^ serial[4 + i]);
    return difference == 0 ? 0 : -1;
}
