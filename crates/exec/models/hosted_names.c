/* <stdio.h>, <unistd.h> and <sys/stat.h>: making, moving and removing names. */
#include "hosted.h"

static int remove_name(const char *name, int may_be_directory)
{
    int path = existing_path(name);
    if (path < 0)
        return -1;
    if (__chaski_path_kind(path) == DIRECTORY) {
        if (may_be_directory)
            __chaski_unsupported("removing a directory");
        return fail_with(EISDIR);
    }
    __chaski_path_bind(path, 0);
    return 0;
}

int __hosted_remove(const char *name) { return remove_name(name, 1); }
int __hosted_unlink(const char *name) { return remove_name(name, 0); }

int __hosted_rename(const char *old_name, const char *new_name)
{
    int from = __chaski_path(old_name, 0);
    if (from < 0)
        return fail_with(-from);
    int to = __chaski_path(new_name, 1);
    if (to < 0)
        return fail_with(-to);
    if (__chaski_path_kind(from) == ABSENT)
        return fail_with(ENOENT);
    if (__chaski_path_kind(from) == DIRECTORY)
        __chaski_unsupported("renaming a directory");
    if (__chaski_path_kind(to) == DIRECTORY)
        return fail_with(EISDIR);
    int node = __chaski_path_node(from);
    __chaski_path_bind(from, 0);
    __chaski_path_bind(to, node);
    return 0;
}

int __hosted_mkdir(const char *name, int mode)
{
    int path = __chaski_path(name, 1);
    if (path < 0)
        return fail_with(-path);
    if (__chaski_path_kind(path) != ABSENT)
        return fail_with(EEXIST);
    require_owner_rights(mode & ~creation_mask, 0700);
    __chaski_path_bind(path, __chaski_new_node(S_IFDIR | (mode & 01777 & ~creation_mask)));
    return 0;
}

int __hosted_access(const char *name, int wishes)
{
    enum { TO_RUN = 1, TO_READ_OR_WRITE = 6 };
    if (wishes & ~(TO_RUN | TO_READ_OR_WRITE))
        return fail_with(EINVAL);
    int path = existing_path(name);
    if (path < 0)
        return -1;
    int mode = __chaski_node_mode(__chaski_path_node(path));
    if ((wishes & TO_RUN) && !(mode & 0111))
        return fail_with(13 /* EACCES */);
    require_owner_rights(mode, wishes << 6);
    return 0;
}

int __hosted_umask(int mask)
{
    int old = creation_mask;
    creation_mask = mask & 0777;
    return old;
}
