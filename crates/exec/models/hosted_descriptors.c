/* <unistd.h>: reading and writing through descriptors. */
#include "hosted.h"

static Stream *stream_of_descriptor(int descriptor)
{
    FILE *file = file_of_descriptor(descriptor);
    return file ? stream_of(file) : NULL;
}

ssize_t __hosted_read(int descriptor, void *to, size_t count)
{
    Stream *stream = stream_of_descriptor(descriptor);
    if (!stream)
        return -1;
    if (stream->read_error)
        return fail_with(stream->read_error);
    if (stream->number == 1 || stream->number == 2)
        __chaski_unsupported("reading an output stream");
    size_t done = 0;
    for (int byte; done < count; stream->position++) {
        if ((byte = __chaski_stream_get(stream->number, stream->position)) == EOF)
            break;
        ((char *)to)[done++] = byte;
    }
    return done;
}

ssize_t __hosted_write(int descriptor, const void *from, size_t count)
{
    Stream *stream = stream_of_descriptor(descriptor);
    if (stream && stream->number == 0)
        __chaski_unsupported("writing to standard input");
    if (!stream || stream->is_read_only)
        return fail_with(EBADF);
    return write_bytes(stream, from, count) ? -1 : (ssize_t)count;
}

int __hosted_close(int descriptor)
{
    Stream *stream = stream_of_descriptor(descriptor);
    if (!stream)
        return -1;
    *stream = (Stream){.closed = 1};
    return 0;
}

static long move_descriptor(int descriptor, long offset, int origin)
{
    Stream *stream = stream_of_descriptor(descriptor);
    if (!stream)
        return -1;
    if (!stream->is_file || stream->read_error == EISDIR)
        __chaski_unsupported("the position of a standard stream or a directory");
    unsigned long position = offset;
    position += origin == 1 ? stream->position : origin == 2 ? __chaski_stream_size(stream->number) : 0;
    if ((unsigned)origin > 2 || position > LONG_MAX)
        return fail_with(EINVAL);
    return stream->position = position;
}

long __hosted_lseek(int file, long by, int origin) { return move_descriptor(file, by, origin); }
long __hosted_lseek64(int file, long by, int origin) { return move_descriptor(file, by, origin); }

static int resize_descriptor(int descriptor, long size)
{
    Stream *stream = stream_of_descriptor(descriptor);
    if (!stream)
        return -1;
    if (!stream->is_file)
        __chaski_unsupported("the size of a standard stream");
    if (size < 0 || stream->is_read_only)
        return fail_with(EINVAL);
    __chaski_node_resize(stream->number, size);
    return 0;
}

int __hosted_ftruncate(int descriptor, long size) { return resize_descriptor(descriptor, size); }
int __hosted_ftruncate64(int descriptor, long size) { return resize_descriptor(descriptor, size); }
int __hosted_fsync(int descriptor) { return file_of_descriptor(descriptor) ? 0 : -1; }
