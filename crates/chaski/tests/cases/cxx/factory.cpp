// expect: all covered
// expect: no white-box
// test-contains: Latch::open()
// test-contains: latch->push(
class Latch {
public:
    static Latch *open() { return new Latch; }
    void push(int steps) { steps_ = steps & 15; }
    int steps() const { return steps_; }

private:
    Latch() = default;
    int steps_ = 0;
};

int grade(const Latch *latch)
{
    if (!latch)
        return -1;
    return latch->steps() == 11 ? 1 : 0;
}
