static void chaski_differs(int line, const char *text, const char *actual, const char *expected)
{
    chaski_fail(line, "%s is %s, expected %s", text, actual, expected);
}

static void chaski_misthrown(int line, const char *text, const char *actual, const char *expected)
{
    chaski_fail(line, "%s throws %s, expected %s", text, actual, expected);
}
