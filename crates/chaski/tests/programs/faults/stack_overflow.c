int main(int argc, char **argv)
{
    return main(argc, argv); // fault: stack-overflow
}
