/* Classes of characters in the "C" locale. They are arithmetic without branches, so that a
   caller's one test of a byte is one simple condition for the solver. */

#define IN_RANGE(c, first, last) ((unsigned)(c) - (first) <= (unsigned)((last) - (first)))
#define IS_DIGIT(c) IN_RANGE(c, '0', '9')
#define IS_UPPER(c) IN_RANGE(c, 'A', 'Z')
#define IS_LOWER(c) IN_RANGE(c, 'a', 'z')
#define IS_LETTER(c) IN_RANGE((c) | 32, 'a', 'z')
#define IS_HEX_DIGIT(c) (IS_DIGIT(c) | IN_RANGE((c) | 32, 'a', 'f'))
#define IS_SPACE(c) (((c) == ' ') | IN_RANGE(c, '\t', '\r'))
#define IS_SIGN(c) (((c) == '+') | ((c) == '-'))
/* Whether `c` is the lower-case `letter`, in either case. */
#define IS_FOLDED(c, letter) (((c) | 32) == (letter))
#define TO_LOWER(c) ((c) | IS_UPPER(c) << 5)

/* The bits that glibc's <ctype.h> tests. */
enum {
    CLASS_BLANK = 0x1,
    CLASS_CONTROL = 0x2,
    CLASS_PUNCTUATION = 0x4,
    CLASS_ALPHANUMERIC = 0x8,
    CLASS_UPPER = 0x100,
    CLASS_LOWER = 0x200,
    CLASS_LETTER = 0x400,
    CLASS_DIGIT = 0x800,
    CLASS_HEX_DIGIT = 0x1000,
    CLASS_SPACE = 0x2000,
    CLASS_PRINTABLE = 0x4000,
    CLASS_GRAPHIC = 0x8000
};
