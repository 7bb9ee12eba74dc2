// A turnstile that takes coins, and lets one person through for each fare.
#include <stdexcept>
#include <vector>

class Turnstile {
public:
    explicit Turnstile(int fare) : fare_(fare)
    {
        if (fare <= 0)
            throw std::invalid_argument("the fare must be positive");
    }

    void pay(const std::vector<int> &coins)
    {
        for (int coin : coins)
            if (is_coin(coin))
                credit_ += coin;
    }

    bool pass()
    {
        if (credit_ < fare_)
            return false;
        credit_ -= fare_;
        return true;
    }

    int credit() const { return credit_; }

private:
    static bool is_coin(int value) { return value == 1 || value == 5 || value == 20; }

    int fare_;
    int credit_ = 0;
};
