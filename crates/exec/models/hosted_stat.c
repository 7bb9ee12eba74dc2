/* <sys/stat.h> and <utime.h>: what is known of a file beside its bytes. */
#include "hosted.h"

typedef struct {
    long long device, inode, links;
    int mode, owner, group, padding;
    long long special_device, size, block_size, blocks;
    struct {
        long long seconds, nanoseconds;
    } accessed, modified, changed;
    long long reserved[3];
} Status;

enum { AGE_OF_GIVEN_FILES = 1000000000 };

static char has_new_time[MOST_STREAMS];

/* Stands for what depends on the machine, the user or the moment, so that no test checks it. */
static int varying(int usual) { return __chaski_is_perturbed() ? 2 * usual + 1 : usual; }

static int own_user(void) { return varying(1000); }

static int describe(int node, Status *status)
{
    int mode = node < STANDARD_STREAMS ? S_IFREG | 0777 : __chaski_node_mode(node);
    int is_directory = mode & S_IFDIR, now = varying(AGE_OF_GIVEN_FILES + 12345678);
    int is_old = __chaski_node_is_as_given(node) && !has_new_time[node];
    *status = (Status){
        .device = varying(40),
        .inode = varying(100 + node),
        .links = is_directory ? varying(2) : node >= STANDARD_STREAMS,
        .mode = mode,
        .owner = own_user(),
        .group = own_user(),
        .size = is_directory ? varying(4096) : __chaski_stream_size(node),
        .block_size = __chaski_is_perturbed() ? 8192 : 4096,
        .blocks = varying(8),
        .accessed = {now, 0},
        .modified = {is_old ? AGE_OF_GIVEN_FILES : now, is_old ? 0 : varying(0)},
        .changed = {now, 0},
    };
    return 0;
}

static int node_of_name(const char *name)
{
    int path = existing_path(name);
    return path < 0 ? -1 : __chaski_path_node(path);
}

static int node_of_descriptor(int descriptor)
{
    FILE *file = file_of_descriptor(descriptor);
    return file ? stream_of(file)->number : -1;
}

#define STAT(name, Key, find)                                                                      \
    int name(Key key, Status *status)                                                              \
    {                                                                                              \
        int node = find(key);                                                                      \
        return node < 0 ? -1 : describe(node, status);                                             \
    }

STAT(__hosted_stat, const char *, node_of_name)
STAT(__hosted_stat64, const char *, node_of_name)
STAT(__hosted_lstat, const char *, node_of_name)
STAT(__hosted_lstat64, const char *, node_of_name)
STAT(__hosted_fstat, int, node_of_descriptor)
STAT(__hosted_fstat64, int, node_of_descriptor)

static int change_mode(int node, int mode)
{
    if (node < 0)
        return -1;
    if (__chaski_node_mode(node) & S_IFDIR)
        require_owner_rights(mode, 0700);
    __chaski_node_set_mode(node, mode);
    return 0;
}

int __hosted_chmod(const char *name, int mode) { return change_mode(node_of_name(name), mode); }
int __hosted_fchmod(int file, int mode) { return change_mode(node_of_descriptor(file), mode); }

static int keep_owner(int node, int owner, int group)
{
    if ((owner != -1 && owner != own_user()) || (group != -1 && group != own_user()))
        __chaski_unsupported("giving a file to another user");
    return node < 0 ? -1 : 0;
}

int __hosted_chown(const char *name, int owner, int group)
{
    return keep_owner(node_of_name(name), owner, group);
}

int __hosted_fchown(int descriptor, int owner, int group)
{
    return keep_owner(node_of_descriptor(descriptor), owner, group);
}

static int change_time(const char *name)
{
    int node = node_of_name(name);
    if (node < 0)
        return -1;
    has_new_time[node] = 1;
    return 0;
}

int __hosted_utime(const char *name, const void *times) { return change_time(name); }
int __hosted_utimes(const char *name, const void *times) { return change_time(name); }
