static int *leak(int value)
{
    int *address = &value;
    return address;
}

int main(int argc, char **argv)
{
    return *leak(argc); // fault: use-after-scope
}
