struct chaski_file {
    const char *name, *bytes;
    long size;
    int mode, is_checked;
    struct chaski_file *next;
};

#define CHASKI_IS_DIRECTORY(mode) (((mode) & 0170000) == 0040000)

/* Appends to a list, and so keeps a directory before its files. */
static struct chaski_file *chaski_add_file(struct chaski_file **list, const char *name, int mode)
{
    while (*list)
        list = &(*list)->next;
    *list = (struct chaski_file *)chaski_calloc(1, sizeof **list);
    (*list)->name = name;
    (*list)->mode = mode;
    return *list;
}

static char *chaski_join(const char *folder, const char *name)
{
    unsigned long first = __builtin_strlen(folder), second = __builtin_strlen(name);
    char *path = (char *)chaski_calloc(first + second + 2, 1);

    __builtin_memcpy(path, folder, first);
    path[first] = '/';
    __builtin_memcpy(path + first + (first > 0), name, second + 1);
    return path;
}

/* Reads all of an open file, and closes it. */
static void chaski_take_contents(struct chaski_file *file, long descriptor)
{
    long size = chaski_kernel(8 /* lseek */, descriptor, 0, 2 /* SEEK_END */, 0, 0);

    file->size = size > 0 ? size : 0;
    file->bytes = (char *)chaski_calloc((unsigned long)file->size + 1, 1);
    chaski_kernel(17 /* pread */, descriptor, (long)file->bytes, file->size, 0, 0);
    chaski_kernel(3 /* close */, descriptor, 0, 0, 0, 0);
}

extern char **chaski_environ[1] __asm__("environ");

/* Makes a folder that did not exist, in TMPDIR or /tmp. */
static int chaski_make_scratch(void)
{
    const char *parent = "/tmp";
    char name[] = "chaski-xxxxxxxxxxxx", **variable;
    int at;

    for (variable = *chaski_environ; variable && *variable; variable++)
        if (__builtin_strncmp(*variable, "TMPDIR=/", 8) == 0)
            parent = *variable + 7;
    chaski_kernel(318 /* getrandom */, (long)(name + 7), 12, 0, 0, 0);
    for (at = 7; at < 19; at++)
        name[at] = (char)('a' + (name[at] & 15));
    return chaski_confine(chaski_scratch, sizeof chaski_scratch, "", chaski_join(parent, name))
           && chaski_kernel(83 /* mkdir */, (long)chaski_scratch, 0700, 0, 0, 0) == 0;
}

/* Files are all of one age, so that a program which reads it gives the same each time. */
static int chaski_create(const struct chaski_file *file)
{
    static const long times[4] = {1000000000, 0, 1000000000, 0};
    char path[4096];
    long descriptor, size;

    if (!chaski_confine(path, sizeof path, chaski_scratch, file->name))
        return 0;
    if (CHASKI_IS_DIRECTORY(file->mode))
        return chaski_kernel(83 /* mkdir */, (long)path, 0755, 0, 0, 0) == 0;
    descriptor = chaski_kernel(85 /* creat */, (long)path, 0644, 0, 0, 0);
    size = chaski_kernel(1 /* write */, descriptor, (long)file->bytes, file->size, 0, 0);
    chaski_kernel(280 /* utimensat */, descriptor, 0, (long)times, 0, 0);
    chaski_kernel(3 /* close */, descriptor, 0, 0, 0, 0);
    return size == file->size;
}

/* Moves all that is in a directory to a list, and removes the directory. */
static void chaski_harvest(struct chaski_file **list, long parent, const char *own, const char *path)
{
    long entries[256], status[18], folder, size, at;

    chaski_kernel(268 /* fchmodat */, parent, (long)own, 0700, 0, 0);
    folder = chaski_kernel(257 /* openat */, parent, (long)own, 0600000 /* no link or file */, 0, 0);
    while ((size = chaski_kernel(217 /* getdents64 */, folder, (long)entries, 2048, 0, 0)) > 0)
        for (at = 0; at < size / 8; at += (entries[at + 2] & 0xffff) / 8) {
            const char *name = (const char *)(entries + at) + 19;
            struct chaski_file *file;

            if (chaski_strcmp(name, ".") == 0 || chaski_strcmp(name, "..") == 0
                || chaski_kernel(262 /* fstatat */, folder, (long)name, (long)status, 0x100, 0))
                continue;
            file = chaski_add_file(list, chaski_join(path, name), (int)status[3]);
            if (CHASKI_IS_DIRECTORY(file->mode)) {
                chaski_harvest(list, folder, name, file->name);
                continue;
            }
            chaski_kernel(268, folder, (long)name, 0600, 0, 0);
            chaski_take_contents(file, chaski_kernel(257, folder, (long)name, 0, 0, 0));
            chaski_kernel(263 /* unlinkat */, folder, (long)name, 0, 0, 0);
        }
    chaski_kernel(3 /* close */, folder, 0, 0, 0, 0);
    chaski_kernel(263, parent, (long)own, 0x200 /* AT_REMOVEDIR */, 0, 0);
}
