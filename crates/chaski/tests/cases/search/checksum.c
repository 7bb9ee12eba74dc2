// gen: --engines concolic --steps 30000000
// expect: all covered
int accept(const unsigned char frame[8])
{
    unsigned sum = 0xace1;
    for (int i = 0; i < 6; i++) {
        sum ^= frame[i];
        for (int bit = 0; bit < 8; bit++)
            sum = sum & 1 ? sum >> 1 ^ 0xa001 : sum >> 1;
    }
    if (sum != (unsigned)(frame[6] | frame[7] << 8))
        return -1;
    return frame[0] == 0x3c && frame[5] == 0x99 ? 1 : 0;
}
