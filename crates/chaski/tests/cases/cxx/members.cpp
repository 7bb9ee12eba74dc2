// gen: -c branch,function,statement,call,mcdc,boundary,loop,def-use
// expect: all covered
// expect: no white-box
// test-contains: bank::Account account(
// test-contains: account.balance()
namespace bank {

enum class State { Open, Frozen };

class Account {
public:
    explicit Account(short start, bool trusted) : balance_(start > 0 && trusted ? start : 0) {}
    Account(const Account &other) : balance_(other.balance_) {}
    ~Account()
    {
        if (state_ == State::Frozen)
            closed++;
    }
    bool withdraw(short amount)
    {
        if (!allows(amount))
            return false;
        balance_ -= amount;
        return true;
    }
    bool withdraw(double) { return false; }
    void set(State state) { state_ = state; }
    int balance() const { return balance_; }
    explicit operator bool() const { return state_ == State::Open; }
    Account &operator++() { balance_++; return *this; }
    friend bool operator==(const Account &a, const Account &b) { return a.balance_ == b.balance_; }
    static unsigned closed;

private:
    bool allows(short amount) const { return *this && amount <= balance_; }
    int balance_;
    State state_ = State::Open;
};

unsigned Account::closed;

void order(short &low, short &high)
{
    if (low > high) {
        short other = low;
        low = high;
        high = other;
    }
}

} // namespace bank
