int main(int argc, char **argv)
{
    return ((int (*)(void))argv)(); // fault: invalid-call
}
