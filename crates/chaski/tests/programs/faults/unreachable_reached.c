int main(int argc, char **argv)
{
    __builtin_unreachable(); // fault: unreachable-reached
}
