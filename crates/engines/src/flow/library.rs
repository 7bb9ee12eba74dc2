//! The little that proofs take for granted of the C library: what the standard promises of it.

use chaski_solve::domain::Values;

/// They write nothing, and keep and return no pointer.
const PURE: &str = "strlen strnlen strcmp strncmp strcasecmp strncasecmp memcmp bcmp strspn strcspn \
    abs labs llabs tolower toupper isalnum isalpha isblank iscntrl isdigit isgraph islower isprint \
    ispunct isspace isupper isxdigit htons htonl ntohs ntohl __ctype_b_loc __ctype_tolower_loc \
    __ctype_toupper_loc __errno_location";

/// They may write or keep what they are given, but call nothing of the program.
const CALM: &str = "malloc calloc realloc free strdup strndup strcpy strncpy strcat strncat strchr \
    strrchr strstr strpbrk memchr memcpy memmove memset strtol strtoul strtoll strtoull strtod strtof \
    atoi atol atof sprintf snprintf vsprintf vsnprintf sscanf __isoc99_sscanf __isoc23_sscanf \
    __isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull";

/// As calm, and each has a twin for `float`, with the range of its results other than NaN.
const MATHEMATICS: [(&str, f64, f64); 5] = [
    ("sin cos tanh", -1.0, 1.0),
    ("asin acos atan atan2", -4.0, 4.0),
    ("sqrt", -0.0, f64::INFINITY),
    ("exp exp2 cosh hypot fabs", 0.0, f64::INFINITY),
    (
        "tan sinh log log2 log10 pow floor ceil round trunc fmod fmin fmax ldexp",
        f64::NEG_INFINITY,
        f64::INFINITY,
    ),
];

#[derive(Clone, Copy, Debug)]
pub struct Library {
    pub is_pure: bool,
    result: Promise,
}

#[derive(Clone, Copy, Debug)]
enum Promise {
    Nothing,
    /// The size of a part of an object.
    Length,
    Between(f64, f64),
}

impl Library {
    pub fn named(name: &str) -> Option<Self> {
        let has = |list: &str, name: &str| list.split(' ').any(|known| known == name);
        if has(PURE, name) || has(CALM, name) {
            let is_length = has("strlen strnlen strspn strcspn", name);
            let result = if is_length { Promise::Length } else { Promise::Nothing };
            return Some(Self { is_pure: has(PURE, name), result });
        }
        let plain = name.strip_suffix('f').unwrap_or(name);
        let &(_, low, high) = MATHEMATICS.iter().find(|it| has(it.0, name) || has(it.0, plain))?;
        Some(Self { is_pure: false, result: Promise::Between(low, high) })
    }

    pub fn result(self, ty: chaski_ir::Ty) -> Values {
        use chaski_ir::Ty;
        match (self.result, ty) {
            (Promise::Length, Ty::Int(64)) => Values::unsigned_range(0, i64::MAX as u128, 64),
            (Promise::Between(low, high), Ty::Float(width @ (32 | 64))) => {
                Values::float_range(low, high, true, width)
            }
            _ => Values::any(ty.bits()),
        }
    }
}
