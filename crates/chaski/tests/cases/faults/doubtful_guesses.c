// Correct code, whose only faults come from a wrong guess; and one overrun that is its own.
enum colour { RED, GREEN };
static const char *const names[] = {"red", "green"};

const char *name_of(enum colour colour)
{
    return names[colour]; // fault: out-of-bounds conditional
}

void blacken(unsigned char *pixels, int count)
{
    for (int i = 0; i < count; i++)
        pixels[3 * i] = 0; // fault: out-of-bounds conditional
}

int fourth(const char *word)
{
    return word[3]; // fault: out-of-bounds conditional
}

void clear(unsigned char *bytes, int count)
{
    for (int i = 0; i <= count; i++)
        bytes[i] = 0; // fault: out-of-bounds certain
}
