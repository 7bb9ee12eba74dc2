static void chaski_assert(int, const char *, const char *);

/* GoogleTest's assertion of the same name is made in the C++ file, as are those below. */
#define ASSERT_EQ(actual, expected) \
    chaski_assert(__LINE__, #actual, chaski_gtest_eq(actual, expected))
const char *chaski_gtest_eq(__INTMAX_TYPE__, __INTMAX_TYPE__);

#define ASSERT_STREQ(actual, expected) \
    chaski_assert(__LINE__, #actual, chaski_gtest_streq((const char *)(actual), expected))
const char *chaski_gtest_streq(const char *, const char *);

#define ASSERT_TRUE(actual) chaski_assert(__LINE__, #actual, chaski_gtest_true(actual))
const char *chaski_gtest_true(int);
