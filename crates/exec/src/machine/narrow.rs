//! Arithmetic on at most 64 bits, which spares the common cases the cost of `Operator::apply`.

use chaski_model::scalar::Operator;

use crate::code::Compute;

#[inline(always)]
pub(super) fn truncate(value: u64, bits: u8) -> u64 {
    value & (u64::MAX >> (64u8.wrapping_sub(bits) & 63))
}

#[inline(always)]
pub(super) fn signed(value: u64, bits: u8) -> i64 {
    let unused = 64u8.wrapping_sub(bits) & 63;
    (value << unused) as i64 >> unused
}

/// What `Operator::apply` gives, for division, `double`, and the uses of pointers.
#[inline(always)]
pub(super) fn apply(compute: &Compute, a: u64, b: u64) -> Option<u64> {
    use Operator::*;
    let (from, to) = (compute.from_bits, compute.to_bits);
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    let result = match compute.operator {
        _ if from.max(to) > 64 => return None,
        Sub => a.wrapping_sub(b),
        Resize => a,
        Equal => (a == b).into(),
        NotEqual => (a != b).into(),
        UnsignedLess => (a < b).into(),
        UnsignedLessOrEqual => (a <= b).into(),
        UnsignedDiv => a.checked_div(b)?,
        UnsignedRem => a.checked_rem(b)?,
        SignedDiv => signed(a, from).checked_div(signed(b, from))? as u64,
        SignedRem => signed(a, from).checked_rem(signed(b, from))? as u64,
        FloatAdd if from == 64 => unless_nan(x + y)?,
        FloatSub if from == 64 => unless_nan(x - y)?,
        FloatMul if from == 64 => unless_nan(x * y)?,
        FloatDiv if from == 64 => unless_nan(x / y)?,
        FloatCompare(relations) if from == 64 => relations.holds(x.partial_cmp(&y)).into(),
        _ => return None,
    };
    Some(truncate(result, to))
}

/// The bits of a NaN depend on the order in which the compiler puts the operands, so only one
/// place may compute them.
#[inline(always)]
fn unless_nan(value: f64) -> Option<u64> {
    (!value.is_nan()).then_some(value.to_bits())
}
