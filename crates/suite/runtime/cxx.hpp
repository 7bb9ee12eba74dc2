/* Writes a value as a literal would. */
struct chaski_shown {
    char text[400];
    int used;
    void put(const char *piece, int size)
    {
        while (size-- > 0 && used < (int)sizeof text - 1)
            text[used++] = *piece++;
    }
    template <typename T> auto add(const T &value, int) -> decltype(void(value.length()))
    {
        put("\"", 1), put(value.data(), (int)value.length()), put("\"", 1);
    }
    template <typename T> auto add(const T &value, long) -> decltype(void(value.begin()))
    {
        int count = 0;
        put("{", 1);
        for (const auto &item : value)
            put(", ", count++ ? 2 : 0), add(item, 0);
        put("}", 1);
    }
    template <typename T> auto add(const T &value, int) -> decltype(void(value.second))
    {
        put("{", 1), add(value.first, 0), put(", ", 2), add(value.second, 0), put("}", 1);
    }
    template <typename T> auto add(const T &value, int) -> decltype(void(value.has_value()))
    {
        value ? add(*value, 0) : put("nothing", 7);
    }
    template <typename T> auto add(const T &value, int) -> decltype(void((long double)value))
    {
        char digits[40];
        put(digits, __builtin_snprintf(digits, sizeof digits, "%.20Lg", (long double)value));
    }
};

#define CHECK_EQ(actual, expected) chaski_check_eq(__LINE__, #actual, actual, #expected, expected)
static void chaski_differs(int, const char *, const char *, const char *);
template <typename Actual, typename Expected>
static void chaski_check_eq(int line, const char *text, const Actual &actual,
                            const char *expected_text, const Expected &expected)
{
    chaski_shown shown = {};
    if (!(actual == expected))
        shown.add(actual, 0), chaski_differs(line, text, shown.text, expected_text);
}

static void chaski_misthrown(int, const char *, const char *, const char *);

#define CHASKI_MUST_THROW(call, type, check) \
    do try { \
        (void)(call); \
        chaski_misthrown(__LINE__, #call, "nothing", #type); \
    } catch (type const &chaski_error) { \
        (void)chaski_error, check; \
    } catch (...) { \
        chaski_misthrown(__LINE__, #call, "something else", #type); \
    } while (0)

#define CHECK_THROWS(call, type) CHASKI_MUST_THROW(call, type, (void)0)

#define CHECK_THROWS_WITH(call, type, message) \
    CHASKI_MUST_THROW(call, type, \
                      chaski_check_text(__LINE__, "the message", chaski_error.what(), message))
static void chaski_check_text(int, const char *, const char *, const char *);

#define CHECK_THROWS_ANY(call) \
    do try { \
        (void)(call); \
        chaski_misthrown(__LINE__, #call, "nothing", "an exception"); \
    } catch (...) { \
    } while (0)
