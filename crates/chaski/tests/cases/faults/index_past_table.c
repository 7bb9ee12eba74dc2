// expect: all covered
static const int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

int days_in(int month)
{
    if (month < 0 || month > 12)
        return 0;
    return days[month]; // fault: out-of-bounds certain
}
