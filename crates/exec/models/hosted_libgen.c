/* <libgen.h>, and the `basename` of <string.h>: taking a file's name apart. */
#include "text.h"

/* The length of `path` up to `end`, without the slashes, or else the other characters, that it ends in. */
static size_t without_last(const char *path, size_t end, int are_slashes)
{
    while (end > 0 && (path[end - 1] == '/') == are_slashes)
        end--;
    return end;
}

char *__hosted_basename(char *path) { return path + without_last(path, text_length(path), 0); }

char *__hosted___xpg_basename(char *path)
{
    if (!path || !*path)
        return ".";
    size_t length = text_length(path), end = without_last(path, length, 1);
    if (end == 0)
        return path + length - 1;
    if (end < length)
        path[end] = 0;
    return path + without_last(path, end, 0);
}

char *__hosted_dirname(char *path)
{
    if (!path || !*path)
        return ".";
    size_t length = text_length(path), name_end = without_last(path, length, 1);
    size_t name_start = name_end ? without_last(path, name_end, 0) : length;
    if (name_start == 0)
        return ".";
    size_t end = without_last(path, name_start, 1);
    /* Exactly two slashes are a root of their own. */
    path[end ? end : name_start == 2 ? 2 : 1] = 0;
    return path;
}
