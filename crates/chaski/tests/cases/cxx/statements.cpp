// gen: -c branch,statement,loop
// expect: all covered
struct Flag {
    Flag(int value) : value_(value) {}
    explicit operator bool() const { return value_ == 7; }
    Flag operator&&(const Flag &other) const { return Flag(value_ & other.value_); }

private:
    int value_;
};

constexpr int magnitude(int n) { return n < 0 ? 0 : n; }
static_assert(magnitude(-3) == 0 && magnitude(2) == 2, "probes leave it constant");
int sized[magnitude(4)];

int declared(int n)
{
    if (Flag flag = Flag(n) && Flag(15))
        return 1;
    if (int half = n / 2; half > 10)
        return 2;
    else if (int rest = n % 3)
        return rest;
    switch (int digit = n & 7; digit) {
    case 3:
        n = 0;
        [[fallthrough]];
    default:
        break;
    }
    return n;
}

struct Row {
    Row(unsigned char count) : count_(count & 3) {}
    const int *begin() const { return items_; }
    const int *end() const { return items_ + count_; }

private:
    int items_[3] = {4, 5, 6};
    int count_;
};

int until(const Row &row, int stop)
{
    int seen = 0;
    for (int item : row) {
        if (item == stop)
            break;
        seen++;
    }
    auto clip = [&seen](int most) { return seen > most ? most : seen; };
    return clip(stop);
}
