// expect: all covered
#include <functional>
#include <sstream>
#include <vector>

int apply(std::function<int(int)> step) // unknown: unsupported
{
    return step(1) > 2 ? 1 : 0; // unknown: unsupported
}

int parse(const char *text)
{
    std::istringstream stream(text);
    int number = 0;
    stream >> number;
    return number == 4 ? 1 : 0; // unknown: unsupported
}

int third(const std::vector<int> &values, bool is_wanted)
{
    return is_wanted ? values[2] : 0; // fault: assertion-failure certain
}
