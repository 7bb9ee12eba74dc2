int main(int argc, char **argv)
{
    return __builtin_ctz(argc - 1); // fault: invalid-value
}
