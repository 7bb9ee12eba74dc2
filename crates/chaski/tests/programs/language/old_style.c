// flags: -std=gnu89
scale(letter, factor, count) char letter; float factor; short count;
{
    return letter * factor + count;
}

nothing() {}

main()
{
    int (*unknown)() = scale;
    nothing();
    printf("%d %d\n", scale('a' + 256, 1.5, 70000), unknown(2, 0.5, 1));
    exit(later(3L));
}

later(number) long number; { return number; }
