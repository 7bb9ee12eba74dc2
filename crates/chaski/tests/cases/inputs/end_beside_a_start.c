/* Natively the end of one array may be the start of the next, so no test compares those. */
// expect: all covered
struct text { const unsigned char *start, *end, *cursor; };

int last_is_break(const struct text *text)
{
    if (text->end - text->cursor != 2 || text->cursor[1] != 10)
        return -1;
    return text->start == text->end ? 0 : 1;
}
