/* The files of a program that runs as a process on Linux for x86-64. The interpreter holds their
   names and bytes. A `__hosted_NAME` takes the place of the stub of `NAME` in such a run. */
#include "stream.h"

enum { ENOENT = 2, EEXIST = 17, ENOTDIR = 20, EISDIR = 21 };

enum {
    O_RDONLY = 0,
    O_WRONLY = 1,
    O_RDWR = 2,
    O_ACCMODE = 3,
    O_CREAT = 0100,
    O_EXCL = 0200,
    O_TRUNC = 01000,
    O_APPEND = 02000,
    O_DIRECTORY = 0200000,
    O_PATH_OR_TMPFILE = 030000000
};

enum { S_IFDIR = 0040000, S_IFREG = 0100000, PERMISSIONS = 07777, USUAL_CREATION = 0666 };

/* Any other kind is a regular file. */
enum { ABSENT = 0, DIRECTORY = 2 };

/* The number of a name, or an error as a negative number. The test case gets the file if it lacks it. */
extern int __chaski_path(const char *name, int is_to_be_made);
extern int __chaski_path_kind(int path);
/* The stream that holds a file's bytes; 0 if it is absent. */
extern int __chaski_path_node(int path);
extern void __chaski_path_bind(int path, int node);
extern int __chaski_new_node(int mode);
extern int __chaski_node_mode(int node);
extern void __chaski_node_set_mode(int node, int mode);
extern void __chaski_node_resize(int node, long size);
/* Whether it is a file of the test case that still has its bytes and its time. */
extern int __chaski_node_is_as_given(int node);
extern FILE *__chaski_new_stream(void);

static int creation_mask = 022;

/* A descriptor is a stream too, whether or not the program has asked for its `FILE`. */
static FILE *opened_files[MOST_STREAMS];
static int opened_end;

static int fail_with(int error)
{
    error_number = error;
    return -1;
}

static FILE *file_of_descriptor(int descriptor)
{
    if ((unsigned)descriptor < STANDARD_STREAMS && !streams[descriptor].closed)
        return &standard_files[descriptor];
    for (int at = STANDARD_STREAMS; at < opened_end; at++)
        if (streams[at].is_file && streams[at].descriptor == descriptor)
            return opened_files[at];
    error_number = EBADF;
    return NULL;
}

/* Gives the name's number, or -1. */
static int existing_path(const char *name)
{
    int path = __chaski_path(name, 0);
    if (path < 0)
        return fail_with(-path);
    return __chaski_path_kind(path) == ABSENT ? fail_with(ENOENT) : path;
}

/* What is allowed without them depends on who runs the test. */
static void require_owner_rights(int mode, int rights)
{
    if ((mode & rights) != rights)
        __chaski_unsupported("a file that its owner may not use");
}

static void require_access(int node, int flags)
{
    int access = flags & O_ACCMODE;
    int rights = (access != O_WRONLY ? 0400 : 0) | (access != O_RDONLY ? 0200 : 0);
    require_owner_rights(__chaski_node_mode(node), rights);
}

/* Gives the node, or -1. */
static int open_node(const char *name, int flags, int mode)
{
    if ((flags & O_PATH_OR_TMPFILE) || (flags & O_ACCMODE) == O_ACCMODE)
        __chaski_unsupported("these flags of open");
    int path = __chaski_path(name, flags & O_CREAT);
    if (path < 0)
        return fail_with(-path);
    int kind = __chaski_path_kind(path), node = __chaski_path_node(path);
    if (kind == ABSENT) {
        if (!(flags & O_CREAT))
            return fail_with(ENOENT);
        node = __chaski_new_node(S_IFREG | (USUAL_CREATION & ~creation_mask));
        if (mode != USUAL_CREATION)
            __chaski_node_set_mode(node, mode & ~creation_mask);
        __chaski_path_bind(path, node);
        return node;
    }
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return fail_with(EEXIST);
    if (kind == DIRECTORY)
        return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? fail_with(EISDIR) : node;
    if (flags & O_DIRECTORY)
        return fail_with(ENOTDIR);
    require_access(node, flags);
    if (flags & O_TRUNC)
        __chaski_node_resize(node, 0);
    return node;
}

static void attach(Stream *stream, int node, int flags, int descriptor)
{
    int access = flags & O_ACCMODE;
    *stream = (Stream){.number = node, .is_file = 1, .descriptor = descriptor};
    stream->read_error = access == O_WRONLY ? EBADF : __chaski_node_mode(node) & S_IFDIR ? EISDIR : 0;
    stream->is_read_only = access == O_RDONLY;
    stream->appends = (flags & O_APPEND) != 0;
}

/* Opens a node under the lowest free descriptor. */
static FILE *open_stream(int node, int flags)
{
    if (node < 0)
        return NULL;
    int descriptor = 0, error = error_number;
    while (file_of_descriptor(descriptor))
        descriptor++;
    error_number = error;
    FILE *file = __chaski_new_stream();
    int at = __chaski_stream(file);
    attach(&streams[at], node, flags, descriptor);
    opened_files[at] = file;
    opened_end = at + 1;
    return file;
}

static int open_descriptor(const char *name, int flags, int mode)
{
    FILE *file = open_stream(open_node(name, flags, mode), flags);
    return file ? stream_of(file)->descriptor : -1;
}
