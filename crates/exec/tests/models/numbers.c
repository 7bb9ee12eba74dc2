/* stdlib.h: parsing, arithmetic, sorting and random numbers. */
#include "harness.h"

#include <arpa/inet.h>

long __isoc23_strtol(const char *, char **, int);

#define PARSE(format, call)                                                                        \
    ({                                                                                             \
        char *end = NULL;                                                                          \
        LIB_ERRNO = 0;                                                                             \
        __auto_type value = call;                                                                  \
        note("%s = " format ", errno %d", #call, value, LIB_ERRNO);                                \
        NOTE_AT(text, end);                                                                        \
    })

static void parse(void)
{
    char *text = random_numeral();
    int base = below(4) ? ONE_OF(int, 0, 8, 10, 16) : (int)below(40) - 2;
    note("'%s' in base %d", text, base);
    /* From 2.38 on, headers turn the plain names into the C23 ones, but `LIB` does not. */
    PARSE("%ld", LIB(strtol)(text, &end, base));
    PARSE("%llu", LIB(strtoull)(text, &end, base));
    PARSE("%d", LIB(atoi)(text));
    PARSE("%a", LIB(strtof)(text, &end));
    PARSE("%a", LIB(strtod)(text, &end));
    PARSE("%La", LIB(strtold)(text, &end));
    PARSE("%a", LIB(atof)(text));
}

static void calculate(void)
{
    long a = random_integer(), b = random_integer();
    NOTE(LIB(abs)(a));
    NOTE(LIB(labs)(a));
    NOTE(LIB(ffs)(a));
    NOTE(LIB(ffsl)(a));
    NOTE(LIB(htons)(a));
    NOTE(LIB(ntohl)(a));
    if ((int)b != 0 && (int)b != -1) {
        div_t narrow = LIB(div)(a, b);
        ldiv_t wide = LIB(ldiv)(a, b);
        note("%d %d %ld %ld", narrow.quot, narrow.rem, wide.quot, wide.rem);
    }
}

/* An element is a key, then its first place, which shows whether the sort is stable. */
static int by_key(const void *first, const void *second)
{
    const char *a = first, *b = second;
    note("compares %d and %d", a[1], b[1]);
    return a[0] - b[0];
}

static int by_scaled_key(const void *a, const void *b, void *scale)
{
    return by_key(a, b) * *(int *)scale;
}

static void sort(void)
{
    size_t count = below(20), size = ONE_OF(size_t, 2, 4, 8, 13, 40);
    char *array = filled(count * size), key[2] = {below(8), -1};
    for (size_t i = 0; i < count; i++) {
        array[i * size] = below(8);
        array[i * size + 1] = i;
    }
    LIB(qsort_r)(array, count, size, by_scaled_key, &(int){-1});
    LIB(qsort)(array, count, size, by_key);
    note_bytes(array, count * size);
    NOTE_AT(array, LIB(bsearch)(key, array, count, size, by_key));
}

static void draw(void)
{
    for (int i = 0; i < 40; i++) {
        NOTE(LIB(rand)());
        NOTE(LIB(random)());
        NOTE(LIB(lrand48)());
        NOTE(LIB(mrand48)());
        note("%a", LIB(drand48)());
    }
    unsigned seed = random_integer();
    LIB(srand)(seed);
    LIB(srand48)(random_integer());
    NOTE(LIB(rand_r)(&seed));
    NOTE(seed);
}

int main(void)
{
    compare(parse, 20000);
    compare(calculate, 2000);
    compare(sort, 1000);
    compare(draw, 300);

    char *end;
    REQUIRE(MODEL(__isoc23_strtol)("-0b1012", &end, 0) == -5 && *end == '2');
    REQUIRE(MODEL(__isoc23_strtol)("0b2", &end, 2) == 0 && *end == 'b');
    REQUIRE(ENDS_WITH("unsupported", MODEL(div)(INT_MIN, -1)));
}
