// expect: all covered
// test-contains: CHECK_THROWS(attempt(13), int)
// test-contains: TooLarge, "no room")
#include <stdexcept>

struct TooLarge : std::runtime_error {
    TooLarge() : std::runtime_error("no room") {}
};

int checked(int n)
{
    if (n > 100)
        throw TooLarge();
    if (n < 0)
        throw std::invalid_argument("negative");
    if (n == 13)
        throw n;
    return n;
}

namespace {
struct Guard {
    int &stage;
    ~Guard()
    {
        if (stage == 1) // live: only while unwinding
            stage = 5;
    }
};
} // namespace

int attempt(int n)
{
    int stage = 0;
    try {
        Guard guard{stage};
        stage = 1;
        checked(n);
        stage = 2;
    } catch (const std::logic_error &) {
        return -1;
    } catch (int) {
        throw;
    } catch (...) {
    }
    return stage == 5 ? 1 : 0; // live: the call may throw before `stage = 2`
}

void reserve(unsigned count)
{
    if (count == 4096)
        throw TooLarge();
}
