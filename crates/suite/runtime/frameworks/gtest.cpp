#include <cstdint>
#include <string>

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

extern "C" {
const char *chaski_gtest_run(const char *name, const char **file, int *line);
const char *chaski_gtest_eq(std::intmax_t actual, std::intmax_t expected);
const char *chaski_gtest_streq(const char *actual, const char *expected);
const char *chaski_gtest_true(int actual);
}

namespace {

// Runs a test of the C file, in a process of its own.
void RunInC(const char *name)
{
    const char *file = nullptr;
    int line = 0;
    if (const char *failure = chaski_gtest_run(name, &file, &line))
        ADD_FAILURE_AT(file, line) << failure;
}

// What an assertion says if it fails, which that process has to pass on.
template <typename Assertion> const char *FailureOf(Assertion assertion)
{
    static std::string message;
    testing::TestPartResultArray results;
    {
        testing::ScopedFakeTestPartResultReporter reporter(&results);
        assertion();
    }
    if (results.size() == 0)
        return nullptr;
    message = results.GetTestPartResult(0).summary();
    return message.c_str();
}

} // namespace

const char *chaski_gtest_eq(std::intmax_t actual, std::intmax_t expected)
{
    return FailureOf([=] { ASSERT_EQ(actual, expected); });
}

const char *chaski_gtest_streq(const char *actual, const char *expected)
{
    return FailureOf([=] { ASSERT_STREQ(actual, expected); });
}

const char *chaski_gtest_true(int actual)
{
    return FailureOf([=] { ASSERT_TRUE(actual); });
}

int main(int argc, char **argv)
{
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
