#define TEST(name) {#name, name}
static const struct chaski_test {
    const char *name;
    void (*run)(void);
} chaski_tests[] = {
