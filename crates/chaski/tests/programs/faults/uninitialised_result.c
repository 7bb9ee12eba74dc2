int main(int argc, char **argv)
{
    int result;
    if (argc > 1)
        result = 1;
    return result; // fault: uninitialised-read
}
