//! Pieces of C with their precedence and type, put together so that they mean what they should.

use chaski_model::scalar::{mask, signed};
use chaski_model::types::TypeId;

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Choice,
    Or,
    And,
    Comparison,
    Bitwise,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// An integer type after promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Promoted {
    pub bits: u8,
    pub is_unsigned: bool,
}

pub(super) const INT: Promoted = Promoted { bits: 32, is_unsigned: false };

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub text: String,
    pub level: Level,
    /// Of an integer. The usual arithmetic conversions give the greater of two.
    pub ty: Promoted,
    /// Its value is its term's bits read as two's complement, rather than as unsigned.
    pub is_signed: bool,
    /// Of the variable that it is.
    pub declared: Option<TypeId>,
    /// Its outermost operator, if that has two operands.
    pub sign: &'static str,
    /// The variables and operators in it.
    pub length: u32,
}

impl Promoted {
    /// The narrowest that has room for `width` bits.
    pub fn holding(width: u8, is_signed: bool) -> Self {
        let bits = width.next_power_of_two().max(32);
        Self { bits, is_unsigned: !is_signed && bits == width }
    }
}

/// The name of a type of 8, 16, 32, 64 or 128 bits.
pub(super) fn integer_type(bits: u8, is_signed: bool) -> String {
    match (bits, is_signed) {
        (32, true) => "int".into(),
        (32, false) => "unsigned".into(),
        (128, true) => "__int128".into(),
        (128, false) => "unsigned __int128".into(),
        _ => format!("{}int{bits}_t", if is_signed { "" } else { "u" }),
    }
}

impl Expression {
    /// An `int` that is not negative, or no integer.
    pub fn atom(text: impl Into<String>, length: u32) -> Self {
        let (text, level) = (text.into(), Level::Postfix);
        Self { text, level, ty: INT, is_signed: false, declared: None, sign: "", length }
    }

    pub fn integer(bits: u128, width: u8, is_signed: bool, in_hex: bool) -> Self {
        let value = if is_signed { signed(bits, width) } else { 0 };
        let (is_negative, size) =
            if value < 0 { (true, value.unsigned_abs()) } else { (false, bits) };
        let (ty, suffix) = match size {
            0..=0x7fff_ffff => (INT, ""),
            _ if size <= 0xffff_ffff && !is_negative && (in_hex || width <= 32) => {
                (Promoted::holding(32, false), "u")
            }
            _ if size <= 0x7fff_ffff_ffff_ffff => (Promoted::holding(64, true), ""),
            _ if size <= 0xffff_ffff_ffff_ffff && !is_negative => {
                (Promoted::holding(64, false), "u")
            }
            _ => return Self::wide_integer(bits, width, is_signed),
        };
        let digits = if in_hex && size > 9 { format!("{size:#x}") } else { size.to_string() };
        let (text, level, ty) = match is_negative {
            true if size == 1 << 31 => ("INT_MIN".into(), Level::Postfix, INT),
            true => (format!("-{size}"), Level::Prefix, ty),
            false => (digits + suffix, Level::Postfix, ty),
        };
        Self { level, ty, is_signed, ..Self::atom(text, 0) }
    }

    fn wide_integer(bits: u128, width: u8, is_signed: bool) -> Self {
        let bits = if is_signed { signed(bits, width).cast_unsigned() } else { bits };
        if is_signed && bits.cast_signed() == i64::MIN.into() {
            return Self {
                ty: Promoted::holding(64, true),
                is_signed,
                ..Self::atom("INT64_MIN", 0)
            };
        }
        let text = format!("((unsigned __int128){:#x}u << 64 | {:#x}u)", bits >> 64, bits as u64);
        let whole = Self { ty: Promoted::holding(128, false), ..Self::atom(text, 0) };
        if is_signed { whole.cut_to(128, true) } else { whole }
    }

    /// Its text, in brackets if it binds less tightly than `level`.
    pub fn within(self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text }
    }

    pub fn prefixed(self, sign: &str) -> Self {
        let (ty, is_signed, length) = (self.ty, self.is_signed, self.length + 1);
        let level = if self.text.starts_with(sign) { Level::Postfix } else { Level::Prefix };
        let text = format!("{sign}{}", self.within(level));
        Self { level: Level::Prefix, ty, is_signed, ..Self::atom(text, length) }
    }

    pub fn cast(self, name: &str) -> Self {
        self.prefixed(&format!("({name})"))
    }

    pub fn negated(self) -> Self {
        Self { ty: INT, is_signed: false, ..self.prefixed("!") }
    }

    pub fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let (texts, lengths): (Vec<_>, Vec<_>) =
            arguments.into_iter().map(|it| (it.text, it.length)).unzip();
        Self::atom(format!("{name}({})", texts.join(", ")), 1 + lengths.iter().sum::<u32>())
    }

    /// Brackets go where C needs them, and where a reader would have to look up its rules.
    pub fn binary(self, sign: &'static str, right: Self) -> Self {
        let (level, left_level, right_level) = match sign {
            "||" => (Level::Or, Level::Comparison, Level::Comparison),
            "&&" => (Level::And, Level::And, Level::And),
            "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
            "*" | "/" | "%" => (Level::Product, Level::Product, Level::Prefix),
            "&" | "|" | "^" | "<<" | ">>" => (Level::Bitwise, Level::Prefix, Level::Prefix),
            _ => (Level::Comparison, Level::Sum, Level::Sum),
        };
        let is_chain = self.sign == sign && matches!(sign, "||" | "&" | "|" | "^");
        let ty = match sign {
            "<<" | ">>" => self.ty,
            _ if level <= Level::Comparison => INT,
            _ => self.ty.max(right.ty),
        };
        let (length, is_signed) =
            (self.length + right.length + 1, self.is_signed && level > Level::Comparison);
        let left = self.within(if is_chain { level } else { left_level });
        let text = format!("{left} {sign} {}", right.within(right_level));
        Self { level, ty, is_signed, sign, ..Self::atom(text, length) }
    }

    pub fn choose(self, yes: Self, no: Self) -> Self {
        let (ty, is_signed) = (yes.ty.max(no.ty), yes.is_signed);
        let length = self.length + yes.length + no.length + 1;
        let text = format!("{} ? {} : {}", self.within(Level::Or), yes.within(Level::Or), no.text);
        Self { level: Level::Choice, ty, is_signed, ..Self::atom(text, length) }
    }

    /// Its low `width` bits, read as signed or not.
    pub fn cut_to(self, width: u8, is_signed: bool) -> Self {
        if width >= 8 && width.is_power_of_two() {
            let ty = Promoted::holding(width, is_signed);
            return Self { ty, is_signed, ..self.cast(&integer_type(width, is_signed)) };
        }
        let constant = |bits| Self::integer(bits, 128, false, true);
        let low = Self { is_signed: false, ..self.binary("&", constant(mask(width))) };
        if !is_signed {
            return low;
        }
        let (carrier, sign) = (Promoted::holding(width, true), 1 << (width - 1));
        let low = if low.ty == carrier { low } else { low.cut_to(carrier.bits, true) };
        let sign = || Self::integer(sign, carrier.bits, true, false);
        Self { is_signed, ..low.binary("^", sign()).binary("-", sign()) }
    }
}
