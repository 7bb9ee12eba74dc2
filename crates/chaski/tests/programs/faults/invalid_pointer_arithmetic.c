int main(int argc, char **argv)
{
    return argv + ((long)argc << 40) == argv; // fault: invalid-pointer-arithmetic
}
