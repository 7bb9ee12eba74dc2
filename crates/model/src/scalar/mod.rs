//! The pure operations on machine scalars, defined once for the IR, the interpreter and terms.
//!
//! A scalar is a pattern of 1 to 128 bits, held zero-extended in a `u128`. A float is its IEEE
//! encoding, and its width names its format: 16, 32, 64, 80 (x87) or 128. Every operation is total,
//! with SMT-LIB's result where C has none; separate checks find undefined behaviour.

mod float;

pub use float::{float_from_f64, float_to_f64};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    UnsignedDiv,
    SignedDiv,
    UnsignedRem,
    SignedRem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightLogical,
    ShiftRightArithmetic,

    Equal,
    NotEqual,
    UnsignedLess,
    UnsignedLessOrEqual,
    SignedLess,
    SignedLessOrEqual,

    SignedAddOverflows,
    SignedSubOverflows,
    SignedMulOverflows,
    UnsignedAddOverflows,
    UnsignedMulOverflows,

    CountOnes,
    /// The operand's width for 0, as is `TrailingZeros`.
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,

    /// Truncates, extends with zeros or, at equal widths, copies.
    Resize,
    SignExtend,

    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    /// True when the operands stand in one of the given relations.
    FloatCompare(Relations),
    FloatConvert,
    SignedToFloat,
    UnsignedToFloat,
    /// Rounds towards zero. Out of range it saturates, and NaN gives 0, as for `FloatToUnsigned`.
    FloatToSigned,
    FloatToUnsigned,
}

/// A set of the four relations in which two floats can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relations(pub u8);

impl Relations {
    pub const EQUAL: u8 = 1;
    pub const GREATER: u8 = 2;
    pub const LESS: u8 = 4;
    pub const UNORDERED: u8 = 8;

    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let relation = match order {
            Some(std::cmp::Ordering::Equal) => Self::EQUAL,
            Some(std::cmp::Ordering::Greater) => Self::GREATER,
            Some(std::cmp::Ordering::Less) => Self::LESS,
            None => Self::UNORDERED,
        };
        self.0 & relation != 0
    }
}

/// The low `bits` bits set.
pub const fn mask(bits: u8) -> u128 {
    u128::MAX >> (128 - bits as u32)
}

/// A pattern of `bits` bits read as two's complement.
pub const fn signed(value: u128, bits: u8) -> i128 {
    let unused = 128 - bits as u32;
    (value << unused) as i128 >> unused
}

impl Operator {
    #[inline]
    pub fn is_unary(self) -> bool {
        use Operator::*;
        matches!(
            self,
            CountOnes
                | LeadingZeros
                | TrailingZeros
                | SwapBytes
                | ReverseBits
                | Resize
                | SignExtend
                | FloatConvert
                | SignedToFloat
                | UnsignedToFloat
                | FloatToSigned
                | FloatToUnsigned
        )
    }

    /// Whether the result is one bit that tells something about the operands.
    #[inline]
    pub fn is_predicate(self) -> bool {
        (Self::Equal..=Self::UnsignedMulOverflows).contains(&self)
            || matches!(self, Self::FloatCompare(_))
    }

    /// Whether an operand or the result is a float.
    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::FloatAdd
    }

    /// The predicate that tells whether a signed `Add`, `Sub` or `Mul` overflows.
    pub fn overflow_test(self) -> Self {
        match self {
            Self::Add => Self::SignedAddOverflows,
            Self::Sub => Self::SignedSubOverflows,
            _ => Self::SignedMulOverflows,
        }
    }

    /// Computes a result of `to` bits from operands of `from` bits. Unary operators ignore `b`.
    pub fn apply(self, from: u8, to: u8, a: u128, b: u128) -> u128 {
        use Operator::*;
        let (signed_a, signed_b) = (signed(a, from), signed(b, from));
        let unused = 128 - u32::from(from);
        let misfit = |exact: Option<i128>| exact.is_none_or(|n| signed(n as u128, from) != n);
        let too_large = |exact: Option<u128>| exact.is_none_or(|n| n > mask(from));
        let result = match self {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UnsignedDiv => a.checked_div(b).unwrap_or(u128::MAX),
            SignedDiv if b == 0 && signed_a < 0 => 1,
            SignedDiv if b == 0 => u128::MAX,
            SignedDiv => signed_a.wrapping_div(signed_b) as u128,
            UnsignedRem => a.checked_rem(b).unwrap_or(a),
            SignedRem if b == 0 => a,
            SignedRem => signed_a.wrapping_rem(signed_b) as u128,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            ShiftLeft | ShiftRightLogical if b >= from.into() => 0,
            ShiftLeft => a << b,
            ShiftRightLogical => a >> b,
            ShiftRightArithmetic => (signed_a >> b.min(127)) as u128,
            Equal => (a == b).into(),
            NotEqual => (a != b).into(),
            UnsignedLess => (a < b).into(),
            UnsignedLessOrEqual => (a <= b).into(),
            SignedLess => (signed_a < signed_b).into(),
            SignedLessOrEqual => (signed_a <= signed_b).into(),
            SignedAddOverflows => misfit(signed_a.checked_add(signed_b)).into(),
            SignedSubOverflows => misfit(signed_a.checked_sub(signed_b)).into(),
            SignedMulOverflows => misfit(signed_a.checked_mul(signed_b)).into(),
            UnsignedAddOverflows => too_large(a.checked_add(b)).into(),
            UnsignedMulOverflows => too_large(a.checked_mul(b)).into(),
            CountOnes => a.count_ones().into(),
            LeadingZeros => (a.leading_zeros() - unused).into(),
            TrailingZeros => a.trailing_zeros().min(from.into()).into(),
            SwapBytes => a.swap_bytes() >> unused,
            ReverseBits => a.reverse_bits() >> unused,
            Resize => a,
            SignExtend => signed_a as u128,
            FloatAdd | FloatSub | FloatMul | FloatDiv | FloatCompare(_) | FloatConvert
            | SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned => {
                float::apply(self, from, to, a, b)
            }
        };
        result & mask(to)
    }
}
