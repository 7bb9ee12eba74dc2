// gen: --steps 300
int has_signature(const unsigned char header[96], int version)
{
    for (int i = 0; i < 96; i++) // planted: budget
        if (header[i] != (unsigned char)(7 * i + 3))
            return 0;
    return version > 2 ? 2 : 1;
}
