int is_opaque_tile(const unsigned char *pixels, int n)
{
    if (n < 4)
        return -1;
    int last_alpha = pixels[4 * n - 1]; // planted: object-creation
    if (last_alpha == 255)
        return 1;
    if (last_alpha == 0)
        return 2;
    return 0;
}
