// expect: all covered
// test-contains: std::vector<int>{
// test-contains: CHECK_EQ(
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct Entry {
    std::string name;
    int rank;
};

std::string greet(const std::string &name) { return name == "Ada" ? "Countess" : "Hello " + name; }

bool is_option(std::string_view word) { return word.size() > 2 && word[0] == '-'; }

std::vector<int> above(const std::vector<int> &values, int least)
{
    std::vector<int> kept;
    for (int value : values)
        if (value > least)
            kept.push_back(value);
    return kept;
}

void close(std::vector<int> &values)
{
    if (!values.empty() && values.back() == 77)
        values.pop_back();
}

std::pair<int, bool> ends(std::array<short, 3> row, std::pair<int, char> key)
{
    if (row[2] == key.first && key.second == 'x')
        return {row[0], true};
    return {0, false};
}

std::optional<int> find(const std::map<std::string, int> &table, std::optional<int> otherwise)
{
    auto found = table.find("k");
    if (found != table.end())
        return found->second;
    return otherwise ? otherwise : std::nullopt;
}

std::unique_ptr<int> keep_if_nine(std::unique_ptr<int> box)
{
    if (box && *box == 9)
        return box;
    return nullptr;
}

std::map<int, std::string> index(const std::vector<Entry> &entries)
{
    std::map<int, std::string> names;
    for (const Entry &entry : entries)
        names[entry.rank] = entry.name;
    return names;
}

Entry promote(Entry entry)
{
    if (entry.rank < 5)
        entry.rank++;
    return entry;
}

struct Settings {
    int retries = 3;
    std::vector<int> ports;
    bool is_valid() const { return retries > 0 && !ports.empty(); }
};
