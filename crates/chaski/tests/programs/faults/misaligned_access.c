int main(int argc, char **argv)
{
    int numbers[2] = {0}, *odd = (int *)((char *)numbers + argc);
    return *odd; // fault: misaligned-access
}
