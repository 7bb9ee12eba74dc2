/* The last place where a text of this size holds a part, or null. */
static char *chaski_find_last(char *text, long size, const char *part)
{
    long at, same;

    for (at = size - 1; at >= 0; at--) {
        for (same = 0; part[same] && at + same < size && text[at + same] == part[same]; same++)
            continue;
        if (!part[same])
            return text + at;
    }
    return 0;
}

/* Reads the "FILE:LINE:" of a place in this file, and gives what follows. */
static char *chaski_after_place(char *place, int *line)
{
    place += sizeof __FILE__;
    for (*line = 0; *place >= '0' && *place <= '9'; place++)
        *line = *line * 10 + (*place - '0');
    return place + 1;
}
