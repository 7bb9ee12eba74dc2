int main(int argc, char **argv)
{
    char *text = "constant";
    text[argc] = 0; // fault: write-to-constant
}
