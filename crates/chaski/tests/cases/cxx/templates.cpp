// expect: all covered
template <typename T> T limit(T value, T most) { return value > most ? most : value; }

template <typename T> int sign(T value)
{
    if (value < 0) // live: only the unsigned instance rules it out
        return -1;
    if constexpr (sizeof(T) > 2)
        return 1;
    return 0;
}

template <typename T> bool is_huge(T value)
{
    return value > 1000 ? true : false; // uncoverable: in the instantiations seen
}

int use(unsigned char small, int large)
{
    return sign(small) + sign(large) + is_huge(small) + is_huge(static_cast<signed char>(large));
}

template <typename T, int Capacity> class Stack {
public:
    bool push(const T &item)
    {
        if (count_ == Capacity)
            return false;
        items_[count_++] = item;
        return true;
    }
    int size() const { return count_; }

private:
    T items_[Capacity] = {};
    int count_ = 0;
};

using Tiny = Stack<long, 2>;

template <typename T> class Range {
public:
    Range() : low_(), high_() {}
    Range(T low, T high) : low_(low < high ? low : high), high_(high) {}
    bool is_empty() const { return low_ == high_ ? true : false; }

private:
    T low_, high_;
};
