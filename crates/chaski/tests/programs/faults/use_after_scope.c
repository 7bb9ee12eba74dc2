int main(int argc, char **argv)
{
    int *kept;
    {
        int inner = argc;
        kept = &inner;
    }
    return *kept; // fault: use-after-scope
}
