/* <arpa/inet.h>: byte order. */

static unsigned short swap_16(unsigned short value) { return value << 8 | value >> 8; }

static unsigned swap_32(unsigned value)
{
    return (unsigned)swap_16(value) << 16 | swap_16(value >> 16);
}

unsigned short htons(unsigned short value) { return swap_16(value); }
unsigned short ntohs(unsigned short value) { return swap_16(value); }
unsigned htonl(unsigned value) { return swap_32(value); }
unsigned ntohl(unsigned value) { return swap_32(value); }
