/* The functions of <ctype.h>. As in glibc, a true result is the bit of the class. */
#include "characters.h"

#define IS_ALPHANUMERIC(c) (IS_DIGIT(c) | IS_LETTER(c))
#define IS_GRAPHIC(c) IN_RANGE(c, '!', '~')

int isalnum(int c) { return IS_ALPHANUMERIC(c) * CLASS_ALPHANUMERIC; }
int isalpha(int c) { return IS_LETTER(c) * CLASS_LETTER; }
int isblank(int c) { return ((c == ' ') | (c == '\t')) * CLASS_BLANK; }
int iscntrl(int c) { return (IN_RANGE(c, 0, 31) | (c == 127)) * CLASS_CONTROL; }
int isdigit(int c) { return IS_DIGIT(c) * CLASS_DIGIT; }
int isgraph(int c) { return IS_GRAPHIC(c) * CLASS_GRAPHIC; }
int islower(int c) { return IS_LOWER(c) * CLASS_LOWER; }
int isprint(int c) { return IN_RANGE(c, ' ', '~') * CLASS_PRINTABLE; }
int ispunct(int c) { return (IS_GRAPHIC(c) & !IS_ALPHANUMERIC(c)) * CLASS_PUNCTUATION; }
int isspace(int c) { return IS_SPACE(c) * CLASS_SPACE; }
int isupper(int c) { return IS_UPPER(c) * CLASS_UPPER; }
int isxdigit(int c) { return IS_HEX_DIGIT(c) * CLASS_HEX_DIGIT; }
int isascii(int c) { return IN_RANGE(c, 0, 127); }
int toascii(int c) { return c & 127; }

/* glibc turns a negative `char` other than EOF into its unsigned value. */
#define UNSIGNED_OFFSET(c) (IN_RANGE(c, -128, -2) << 8)

int tolower(int c) { return TO_LOWER(c) + UNSIGNED_OFFSET(c); }
int toupper(int c) { return (c ^ IS_LOWER(c) << 5) + UNSIGNED_OFFSET(c); }
