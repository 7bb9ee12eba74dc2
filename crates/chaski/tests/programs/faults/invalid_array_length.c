int main(int argc, char **argv)
{
    char empty[argc - 1]; // fault: invalid-array-length
}
