/* Functions whose every choice can be followed symbolically. */

int arithmetic(int a, unsigned b, signed char c)
{
    if ((a >> 3) + c > 40)
        return (b % 7 == 3) ? 1 : 2;
    if ((unsigned short)(b * 31u) == 0x1234)
        return 3;
    return a / (c | 1) < -5 ? 4 : 5;
}

int through_memory(unsigned word, short half)
{
    union { unsigned whole; unsigned char bytes[4]; short halves[2]; } cell;
    cell.whole = word;
    cell.halves[1] = half;
    if (cell.bytes[2] == cell.bytes[0])
        return 1;
    return cell.whole > 0x70000000 ? 2 : 3;
}

struct flags { unsigned low : 3; int trim : 6; unsigned high : 9; };

int bit_fields(struct flags flags, int trim)
{
    struct flags copy = flags;
    copy.trim = trim;
    if (copy.trim < -20)
        return 1;
    return copy.low + copy.high == 300 ? 2 : 3;
}

int table_read(unsigned char index)
{
    static const short squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 49, 49, 100, 121};
    switch (squares[index % 12]) {
    case 9: return 1;
    case 49: return 2;
    default: return 3;
    }
}

int small_store(unsigned char to, unsigned char from, int value)
{
    int cells[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    cells[to & 7] = value;
    if (cells[from & 7] == 5000)
        return 1;
    return cells[2] == 2 ? 2 : 3;
}

static int cells[5000];

int large_store(unsigned short to, unsigned short from)
{
    cells[to % 5000] = 8;
    return cells[from % 5000] == 8 ? 1 : 2;
}

static int fold(int value, int depth)
{
    if (depth == 0)
        return value & 0xff;
    int inner = fold(value >> 4, depth - 1);
    return (value & 1) ? inner : inner ^ (value & 0xf0);
}

int recursion(int value) { return fold(value, 3) == 0x55 ? 1 : 2; }

int floats(float x, int n) { return x > 2.5f ? (n < x ? 1 : 2) : 3; }
