int main(int argc, char **argv)
{
    return (argc + 65535) * 32768; // fault: signed-overflow
}
