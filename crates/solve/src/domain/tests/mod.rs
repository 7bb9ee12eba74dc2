//! Holds the domains against concrete evaluation.

mod exhaustive;
mod laws;
mod precision;
mod relations;
mod samples;
mod seeded;

use chaski_model::scalar::Operator::{self, *};

#[rustfmt::skip]
const BINARY: [Operator; 24] = [
    Add, Sub, Mul, UnsignedDiv, SignedDiv, UnsignedRem, SignedRem, And, Or, Xor, ShiftLeft,
    ShiftRightLogical, ShiftRightArithmetic, Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual,
    SignedLess, SignedLessOrEqual, SignedAddOverflows, SignedSubOverflows, SignedMulOverflows,
    UnsignedAddOverflows, UnsignedMulOverflows,
];

const UNARY: [Operator; 5] = [CountOnes, LeadingZeros, TrailingZeros, SwapBytes, ReverseBits];

fn result_width(operator: Operator, width: u8) -> u8 {
    if operator.is_predicate() { 1 } else { width }
}
