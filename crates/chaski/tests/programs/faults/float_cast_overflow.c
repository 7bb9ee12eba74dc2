int main(int argc, char **argv)
{
    return argc * 3e9; // fault: float-cast-overflow
}
