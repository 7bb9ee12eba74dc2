static int deepest(const char *text)
{
    int depth = 0, most = 0;
    for (; *text; text++) {
        if (*text == "([{<"[depth % 4])
            depth++;
        else
            depth = 0;
        if (depth > most)
            most = depth;
    }
    return most;
}

int is_too_deep(const char *text, int lenient)
{
    if (deepest(text) > 300) // planted: explosion
        return lenient ? 1 : 2;
    return 0;
}
