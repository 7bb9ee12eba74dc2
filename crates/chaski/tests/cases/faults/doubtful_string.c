// Beside a length, a `char *` may be bytes of a known format; alone, it is a string.
void unpack(const char *packed, char *out, int out_size)
{
    for (int i = 0; i < out_size; i++)
        out[i] = packed[i / 2]; // fault: out-of-bounds conditional
}

int skip_escape(const char *text)
{
    if (text[0] == '\\')
        return text[2]; // fault: out-of-bounds certain
    return 0;
}
