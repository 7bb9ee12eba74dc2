int main(int argc, char **argv)
{
    return 1 % (argc - 1); // fault: division-by-zero
}
