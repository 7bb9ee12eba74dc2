/* Runs scenarios, keeps their transcripts, and draws their inputs. */
#include "harness.h"

#include <dlfcn.h>
#include <float.h>
#include <gnu/lib-names.h>
#include <math.h>

int on_models;
static uint64_t random_state;
static char transcripts[2][1 << 16];
static size_t transcript_length;

void *find_in_glibc(const char *name)
{
    /* libm brings libc with it, and libgcc has the helpers for complex numbers. */
    void *found = dlsym(dlopen(LIBM_SO, RTLD_LAZY), name);
    return found ? found : dlsym(dlopen(LIBGCC_S_SO, RTLD_LAZY), name);
}

void fail(const char *why)
{
    printf("%s\n--- glibc\n%s--- models\n%s", why, transcripts[0], transcripts[1]);
    exit(1);
}

void compare(void (*scenario)(void), int seeds)
{
    for (int seed = 0; seed < seeds; seed++) {
        for (on_models = 0; on_models < 2; on_models++) {
            random_state = seed;
            transcript_length = 0;
            LIB_ERRNO = 0;
            scenario();
        }
        if (!transcript_length || strcmp(transcripts[0], transcripts[1]))
            fail("the transcripts differ");
    }
}

void note(const char *format, ...)
{
    char *end = transcripts[on_models] + transcript_length;
    size_t room = sizeof *transcripts - transcript_length - 1;
    va_list arguments;
    va_start(arguments, format);
    size_t length = GLIBC(vsnprintf)(end, room, format, arguments);
    va_end(arguments);
    if (length >= room)
        fail("the transcript is full");
    strcpy(end + length, "\n");
    transcript_length += length + 1;
}

void note_bytes(const void *block, size_t count)
{
    char text[4 * count + 1], *end = text;
    for (const unsigned char *byte = block; count--; byte++) {
        if (*byte >= ' ' && *byte < 127)
            *end++ = *byte;
        else
            end += GLIBC(sprintf)(end, "\\x%02x", *byte);
    }
    *end = 0;
    note("[%s]", text);
}

uint64_t random_bits(void)
{
    random_state += 0x9e3779b97f4a7c15;
    unsigned __int128 product = random_state;
    product *= random_state ^ 0xd1b54a32d192ed03;
    return product >> 64 ^ product;
}

size_t below(size_t limit) { return random_bits() % limit; }

long random_integer(void)
{
    uint64_t edge = ONE_OF(uint64_t, 0, 0, 10, 128, 256, 32768, 1UL << 31, 1UL << 32, 1UL << 63);
    uint64_t magnitude = below(2) ? edge + below(3) - 1 : random_bits() >> below(64);
    return below(3) ? magnitude : -magnitude;
}

long double random_float(void)
{
    long double edge = ONE_OF(long double, 0, 0.5, 1, 2.5, 3, INFINITY, NAN, FLT_MAX, FLT_TRUE_MIN,
                              DBL_MAX, DBL_MIN, DBL_TRUE_MIN, LDBL_MAX, LDBL_TRUE_MIN);
    long double magnitude = below(3) ? ldexpl(random_bits(), (int)below(40) - 80) : edge;
    return below(2) ? magnitude : -magnitude;
}

char *filled(size_t size) { return memset(malloc(size), '#', size); }
char *exact_copy(const void *bytes, size_t size) { return memcpy(malloc(size), bytes, size); }

char *random_text(const char *alphabet, size_t longest)
{
    size_t length = below(longest + 1);
    char *text = calloc(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[below(strlen(alphabet))];
    return text;
}

char *random_numeral(void)
{
    char text[200] = "";
    strcat(text, WORD("", "", "", " ", "\t\n\v\f\r"));
    strcat(text, WORD("", "", "", "-", "+"));
    for (int parts = 1 + below(3); parts--;) {
        char *end = text + strlen(text);
        if (below(4) == 0)
            sprintf(end, WORD("%lu", "%#lx", "%#lo", "%lX"), random_integer());
        else if (below(3) == 0)
            strcpy(end, random_text("0011789abeEfpxXz.+- _\xe9", 5));
        else
            strcpy(end, WORD("0", "0x", "0X", "1", ".", ".5", "e", "E+", "e-3", "e999", "e-320",
                             "p", "P-2", "inf", "INFINITY", "infin", "nan", "NaN(", "nan(0x1_)",
                             "(12)", "(nil)", "18446744073709551615", "18446744073709551616",
                             "0000000000000"));
    }
    return strdup(text);
}
