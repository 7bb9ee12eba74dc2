/* The tables behind the macros of glibc's <ctype.h>. They are indexed from -128 to 255. */
#include "characters.h"

enum {
    ANY_GRAPHIC = CLASS_PRINTABLE | CLASS_GRAPHIC,
    ANY_PUNCTUATION = ANY_GRAPHIC | CLASS_PUNCTUATION,
    ANY_LETTER = ANY_GRAPHIC | CLASS_ALPHANUMERIC | CLASS_LETTER
};

#define SPAN(first, last) [128 + (first)... 128 + (last)]

static const unsigned short class_table[384] = {
    SPAN(0, 8) = CLASS_CONTROL,
    SPAN('\t', '\t') = CLASS_CONTROL | CLASS_SPACE | CLASS_BLANK,
    SPAN('\n', '\r') = CLASS_CONTROL | CLASS_SPACE,
    SPAN(14, 31) = CLASS_CONTROL,
    SPAN(' ', ' ') = CLASS_PRINTABLE | CLASS_SPACE | CLASS_BLANK,
    SPAN('!', '/') = ANY_PUNCTUATION,
    SPAN('0', '9') = ANY_GRAPHIC | CLASS_ALPHANUMERIC | CLASS_DIGIT | CLASS_HEX_DIGIT,
    SPAN(':', '@') = ANY_PUNCTUATION,
    SPAN('A', 'F') = ANY_LETTER | CLASS_UPPER | CLASS_HEX_DIGIT,
    SPAN('G', 'Z') = ANY_LETTER | CLASS_UPPER,
    SPAN('[', '`') = ANY_PUNCTUATION,
    SPAN('a', 'f') = ANY_LETTER | CLASS_LOWER | CLASS_HEX_DIGIT,
    SPAN('g', 'z') = ANY_LETTER | CLASS_LOWER,
    SPAN('{', '~') = ANY_PUNCTUATION,
    SPAN(127, 127) = CLASS_CONTROL,
};

/* RUN_N(c) is the N values from `c` up. */
#define RUN_2(c) c, c + 1
#define RUN_4(c) RUN_2(c), RUN_2(c + 2)
#define RUN_8(c) RUN_4(c), RUN_4(c + 4)
#define RUN_16(c) RUN_8(c), RUN_8(c + 8)
#define RUN_32(c) RUN_16(c), RUN_16(c + 16)
#define RUN_64(c) RUN_32(c), RUN_32(c + 32)
#define ALPHABET(a) RUN_16(a), RUN_8(a + 16), RUN_2(a + 24)

/* Maps both alphabets to the one that starts at `a`. */
#define CASE_TABLE(a)                                                                              \
    {                                                                                              \
        RUN_64(128), RUN_32(192), RUN_16(224), RUN_8(240), RUN_4(248), RUN_2(252), 254, -1,        \
        RUN_64(0), '@', ALPHABET(a), RUN_4('['), '_', '`', ALPHABET(a), RUN_4('{'), 127,           \
        RUN_64(128), RUN_64(192)                                                                   \
    }

static const int lower_table[384] = CASE_TABLE('a');
static const int upper_table[384] = CASE_TABLE('A');

static const unsigned short *const class_origin = class_table + 128;
static const int *const lower_origin = lower_table + 128;
static const int *const upper_origin = upper_table + 128;

const unsigned short *const *__ctype_b_loc(void) { return &class_origin; }
const int *const *__ctype_tolower_loc(void) { return &lower_origin; }
const int *const *__ctype_toupper_loc(void) { return &upper_origin; }
