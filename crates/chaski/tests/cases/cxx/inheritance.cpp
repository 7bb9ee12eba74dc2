// expect: all covered
// expect: no white-box
// test-contains: CHECK_INT(across(&hub), 1)
#include <typeinfo>

struct Part {
    virtual ~Part() {}
    virtual int weight() const = 0;
    void mark(int id) { id_ = id; }

protected:
    int id_ = 0;
};

struct Wheel : virtual Part {
    int weight() const override { return id_ == 12 ? 9 : 3; }
};

struct Motor : virtual Part {
    explicit Motor(bool is_large) : is_large_(is_large) {}

private:
    int weight() const override { return is_large_ ? 40 : 20; }
    bool is_large_;
};

struct Hub final : Wheel, Motor {
    Hub() : Motor(false) {}
    int weight() const override { return id_ == -5 ? 1 : 23; }
};

int kind(const Part &part)
{
    if (typeid(part) == typeid(Hub))
        return 3;
    if (dynamic_cast<const Wheel *>(&part))
        return 1;
    return part.weight() > 30 ? 2 : 0;
}

int across(Wheel *wheel) { return dynamic_cast<Motor *>(wheel) ? 1 : 0; }

struct Table {
    Table() : first(wheel.weight() + 1) {}
    Wheel wheel;
    int first;
};
static Table table;

int beyond_first(int n) { return n > table.first ? 1 : 0; }
