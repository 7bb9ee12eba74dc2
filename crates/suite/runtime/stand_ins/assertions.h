/* Where a framework is not installed, tests are confirmed against these. Each ends the test's
 * process as a failed check of the plain runner does. */
void chaski_stand_in_equal(const char *file, int line, const char *text, __INTMAX_TYPE__ actual,
                           __INTMAX_TYPE__ expected);
void chaski_stand_in_same(const char *file, int line, const char *text, const char *actual,
                          const char *expected, long size);

/* The runner's side. It prints its verdicts as GoogleTest does. */
void chaski_stand_in_report(const char *file, int line, const char *failure);
void chaski_stand_in_conclude(const char *name);

#define CHASKI_STAND_IN_EQUAL(actual, expected) \
    chaski_stand_in_equal(__FILE__, __LINE__, #actual, (__INTMAX_TYPE__)(actual), \
                          (__INTMAX_TYPE__)(expected))
#define CHASKI_STAND_IN_SAME(actual, expected, size) \
    chaski_stand_in_same(__FILE__, __LINE__, #actual, (const char *)(actual), expected, size)
