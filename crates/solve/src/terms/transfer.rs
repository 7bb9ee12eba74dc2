//! The facts of a term, from those of its operands, in constant time.

use chaski_model::scalar::{Operator, mask, signed};

use super::facts::{Facts, LowBits, signed_range};
use super::{Shape, Terms};

impl Terms {
    pub(super) fn derive_facts(&self, shape: Shape, width: u8) -> Facts {
        let facts = match shape {
            Shape::Constant(bits) => return Facts::exactly(bits.get(), width),
            Shape::Variable(_) => return Facts::any(width),
            Shape::Apply(operator, ..) if operator.is_float() => return Facts::any(width),
            Shape::Apply(operator, a, b) => {
                let (from, a, b) = (self.width(a), self.facts(a), self.facts(b));
                if operator.is_predicate() {
                    let verdict = decide(operator, from, &a, &b);
                    return verdict.map_or(Facts::any(1), |holds| Facts::exactly(holds.into(), 1));
                }
                Facts {
                    unsigned: unsigned_result(operator, from, &a, &b).unwrap_or((0, mask(width))),
                    signed: signed_result(operator, from, &a, &b).unwrap_or(signed_range(width)),
                    low: low_result(operator, from, a.low, b.low),
                }
            }
            Shape::Ite(_, a, b) => self.facts(a).join(&self.facts(b)),
            Shape::Extract(a, low) => extract(&self.facts(a), low, width),
            Shape::Concat(high, low) => {
                concat(&self.facts(high), &self.facts(low), self.width(low), width)
            }
        };
        facts.reduced(width)
    }
}

/// The value of an integer predicate, if the operands' facts settle it.
pub(super) fn decide(operator: Operator, width: u8, a: &Facts, b: &Facts) -> Option<bool> {
    use Operator::*;
    let unsigned_overflow = |exact: fn(u128, u128) -> Option<u128>| {
        let overflows = |a, b| exact(a, b).is_none_or(|result| result > mask(width));
        verdict(overflows(a.unsigned.0, b.unsigned.0), !overflows(a.unsigned.1, b.unsigned.1))
    };
    let signed_overflow = |exact| {
        let ((low, high), (min, max)) = (corners(a.signed, b.signed, exact)?, signed_range(width));
        verdict(high < min || low > max, min <= low && high <= max)
    };
    match operator {
        Equal | NotEqual => {
            let differ = apart(a.unsigned, b.unsigned)
                || apart(a.signed, b.signed)
                || a.low.contradicts(b.low);
            differ.then_some(operator == NotEqual)
        }
        UnsignedLess => less(a.unsigned, b.unsigned),
        UnsignedLessOrEqual => less(b.unsigned, a.unsigned).map(|greater| !greater),
        SignedLess => less(a.signed, b.signed),
        SignedLessOrEqual => less(b.signed, a.signed).map(|greater| !greater),
        SignedAddOverflows => signed_overflow(i128::checked_add),
        SignedSubOverflows => signed_overflow(i128::checked_sub),
        SignedMulOverflows => signed_overflow(i128::checked_mul),
        UnsignedAddOverflows => unsigned_overflow(u128::checked_add),
        UnsignedMulOverflows => unsigned_overflow(u128::checked_mul),
        _ => None,
    }
}

fn verdict(always: bool, never: bool) -> Option<bool> {
    (always || never).then_some(always)
}

fn less<T: Ord>(a: (T, T), b: (T, T)) -> Option<bool> {
    verdict(a.1 < b.0, a.0 >= b.1)
}

fn apart<T: Ord>(a: (T, T), b: (T, T)) -> bool {
    a.1 < b.0 || b.1 < a.0
}

type Exact = fn(i128, i128) -> Option<i128>;

/// The range of an operation that is monotonic in each operand.
fn corners(a: (i128, i128), b: (i128, i128), exact: Exact) -> Option<(i128, i128)> {
    let [p, q, r, s] = [exact(a.0, b.0)?, exact(a.0, b.1)?, exact(a.1, b.0)?, exact(a.1, b.1)?];
    Some((p.min(q).min(r).min(s), p.max(q).max(r).max(s)))
}

/// The `span + 1` numbers from `start` on, cut to `width` bits, if they remain one range.
fn wrap_unsigned(start: u128, span: u128, width: u8) -> Option<(u128, u128)> {
    let start = start & mask(width);
    (span <= mask(width) - start).then(|| (start, start + span))
}

fn wrap_signed((low, high): (i128, i128), width: u8) -> Option<(i128, i128)> {
    let start = signed(low as u128, width);
    let end = start.checked_add_unsigned(high.abs_diff(low))?;
    (end <= signed_range(width).1).then_some((start, end))
}

/// The largest number with no more bits than `value`.
fn fill(value: u128) -> u128 {
    u128::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

fn unsigned_result(operator: Operator, width: u8, a: &Facts, b: &Facts) -> Option<(u128, u128)> {
    use Operator::*;
    let ((a_low, a_high), (b_low, b_high)) = (a.unsigned, b.unsigned);
    let both_spans = || (a_high - a_low).checked_add(b_high - b_low);
    let at = |a, b| operator.apply(width, width, a, b);
    match operator {
        Add => wrap_unsigned(a_low.wrapping_add(b_low), both_spans()?, width),
        Sub => wrap_unsigned(a_low.wrapping_sub(b_high), both_spans()?, width),
        Mul => {
            let high = a_high.checked_mul(b_high)?;
            wrap_unsigned(a_low * b_low, high - a_low * b_low, width)
        }
        UnsignedDiv if b_low > 0 => Some((a_low / b_high, a_high / b_low)),
        UnsignedRem if b_low > 0 => Some((0, a_high.min(b_high - 1))),
        UnsignedRem => Some((0, a_high)),
        And => Some((0, a_high.min(b_high))),
        Or => Some((a_low.max(b_low), fill(a_high | b_high).min(a_high.saturating_add(b_high)))),
        Xor => Some((0, fill(a_high | b_high))),
        ShiftLeft if b_high < (a_high.leading_zeros() + u32::from(width) - 128).into() => {
            Some((a_low << b_low, a_high << b_high))
        }
        ShiftRightLogical => Some((at(a_low, b_high), at(a_high, b_low))),
        CountOnes => Some(((a_low > 0).into(), fill(a_high).count_ones().into())),
        LeadingZeros => Some((at(a_high, 0), at(a_low, 0))),
        TrailingZeros => Some((0, u128::from(width) - u128::from(a_low > 0))),
        Resize => Some(a.unsigned),
        _ => None,
    }
}

fn signed_result(operator: Operator, width: u8, a: &Facts, b: &Facts) -> Option<(i128, i128)> {
    use Operator::*;
    let wrapped = |exact| wrap_signed(corners(a.signed, b.signed, exact)?, width);
    let (low, high) = a.signed;
    let divisor_is_not_zero = b.signed.0 > 0 || b.signed.1 < 0;
    match operator {
        Add => wrapped(i128::checked_add),
        Sub => wrapped(i128::checked_sub),
        Mul => wrapped(i128::checked_mul),
        SignedDiv if divisor_is_not_zero => wrapped(i128::checked_div),
        SignedRem if divisor_is_not_zero => {
            let most = (b.signed.0.unsigned_abs().max(b.signed.1.unsigned_abs()) - 1) as i128;
            Some((low.clamp(-most, 0), high.clamp(0, most)))
        }
        SignedRem | ShiftRightArithmetic => Some((low.min(0), high.max(0))),
        And | Or | Xor => {
            let magnitude = |bound: i128| (if bound < 0 { !bound } else { bound }) as u128;
            let all = magnitude(low) | magnitude(high) | magnitude(b.signed.0);
            let most = fill(all | magnitude(b.signed.1)) as i128;
            Some((!most, most))
        }
        SignExtend => Some(a.signed),
        _ => None,
    }
}

fn low_result(operator: Operator, width: u8, a: LowBits, b: LowBits) -> LowBits {
    use Operator::*;
    let both = a.count.min(b.count);
    let count = match operator {
        Add | Sub | Xor | Or => both,
        And => both.max(a.zeros()).max(b.zeros()),
        Mul => a.count.saturating_add(b.zeros()).min(b.count.saturating_add(a.zeros())),
        ShiftLeft => return LowBits::new(a.zeros(), 0),
        Resize | SignExtend => return a,
        _ => return LowBits::UNKNOWN,
    };
    LowBits::new(count.min(width), operator.apply(width, width, a.value, b.value))
}

fn extract(whole: &Facts, low: u8, width: u8) -> Facts {
    let (start, end) = (whole.unsigned.0 >> low, whole.unsigned.1 >> low);
    let shifted = (whole.signed.0 >> low, whole.signed.1 >> low);
    Facts {
        unsigned: wrap_unsigned(start, end - start, width).unwrap_or((0, mask(width))),
        signed: wrap_signed(shifted, width).unwrap_or(signed_range(width)),
        low: LowBits::new(whole.low.count.saturating_sub(low).min(width), whole.low.value >> low),
    }
}

fn concat(high: &Facts, low: &Facts, low_width: u8, width: u8) -> Facts {
    let join = |high: u128, low: u128| high << low_width | low;
    let known = if low.low.count == low_width {
        LowBits::new(low_width + high.low.count, join(high.low.value, low.low.value))
    } else {
        low.low
    };
    Facts {
        unsigned: (join(high.unsigned.0, low.unsigned.0), join(high.unsigned.1, low.unsigned.1)),
        signed: (
            signed(join(high.signed.0 as u128, low.unsigned.0), width),
            signed(join(high.signed.1 as u128, low.unsigned.1), width),
        ),
        low: known,
    }
}
