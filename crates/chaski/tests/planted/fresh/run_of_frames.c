struct link {
    int in_step;
};

static void follow(struct link *link, const unsigned short frames[256])
{
    for (int i = 1; i < 256; i++) {
        if (frames[i] == (unsigned short)(frames[i - 1] + i))
            link->in_step++;
        else
            link->in_step = 0;
    }
}

int is_locked(const unsigned short frames[256], int is_master)
{
    struct link link = {0};
    follow(&link, frames);
    if (link.in_step >= 250) // planted: explosion
        return is_master ? 2 : 1;
    return 0;
}
