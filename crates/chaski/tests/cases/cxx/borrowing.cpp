// expect: all covered
#include <cmath>
#include <utility>
#include <vector>

class Cursor {
public:
    explicit Cursor(const std::vector<int> &items) : items_(items) {}
    int is_done() const { return items_.empty() ? 1 : 0; }
private:
    const std::vector<int> &items_;
};

class Limit {
public:
    void watch(const int &value) { value_ = &value; }
    int is_high() const { return value_ && *value_ > 1 ? 1 : 0; }
    Limit &operator=(const Limit &other)
    {
        if (this != &other)
            value_ = other.value_;
        return *this;
    }
private:
    const int *value_ = nullptr;
};

std::pair<bool, double> root(int x)
{
    if (x < 0)
        return {false, NAN};
    return {true, 1.0};
}

int ones(const std::vector<bool> &bits)
{
    int count = 0;
    for (bool bit : bits)
        count += bit ? 1 : 0;
    return count;
}
