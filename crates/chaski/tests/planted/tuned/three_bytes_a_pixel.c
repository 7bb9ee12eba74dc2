int is_bright(const unsigned char *pixels, unsigned count)
{
    if (count == 0 || count > 100)
        return 0;
    unsigned last = pixels[3 * count - 1]; // planted: object-creation
    if (last > 200) // planted: object-creation
        return count > 4 ? 2 : 1;
    return 0;
}
