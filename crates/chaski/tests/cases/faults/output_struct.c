// The first fault needs only a place for results; the second needs a field to be zero.
struct name { char text[4]; int length; };

void set_name(struct name *name, const char *text)
{
    int i = 0;
    for (; text[i] && i <= 4; i++) // behind-fault: out-of-bounds
        name->text[i] = text[i]; // fault: out-of-bounds certain
    name->length = i;
}

int share(const struct name *name)
{
    return 100 / name->length; // fault: division-by-zero conditional
}
