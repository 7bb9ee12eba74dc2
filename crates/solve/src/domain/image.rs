//! What integer operations make of intervals. Every [`Span`] here lies within one half.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{mask, signed};

use super::interval::{Interval, Span};
use super::known_bits::KnownBits;
use super::{fill, quotient, sign_bit, signed_limits};

impl Interval {
    pub fn apply(operator: Operator, from: u8, to: u8, a: &Self, b: &Self) -> Self {
        if operator.is_unary() {
            return a.flat_map(|a| unary(operator, from, to, a));
        }
        a.flat_map(|a| b.flat_map(|b| binary(operator, from, a, b)))
    }

    /// The results of `Add`, `Sub` or `Mul` without signed overflow.
    pub fn apply_checked(operator: Operator, width: u8, a: &Self, b: &Self) -> Self {
        let (min, max) = signed_limits(width);
        a.flat_map(|a| {
            b.flat_map(|b| {
                let (low, high) = exact(operator, width, as_signed(a, width), as_signed(b, width));
                Self::integers(low.max(min), high.min(max), width)
            })
        })
    }

    pub fn may_overflow_signed(operator: Operator, width: u8, a: &Self, b: &Self) -> bool {
        !fits(exact(operator, width, a.signed(width), b.signed(width)), width)
    }

    pub fn may_overflow_unsigned(operator: Operator, width: u8, a: &Self, b: &Self) -> bool {
        let (a, b) = (a.unsigned(), b.unsigned());
        if operator == Sub { a.0 < b.1 } else { carries(operator, width, a.1, b.1) }
    }
}

/// The arithmetic that an overflow predicate asks about.
pub(super) fn arithmetic_of(predicate: Operator) -> Operator {
    match predicate {
        SignedAddOverflows | UnsignedAddOverflows => Add,
        SignedSubOverflows => Sub,
        _ => Mul,
    }
}

fn unary(operator: Operator, from: u8, to: u8, (low, high): Span) -> Interval {
    let counts = |low: u32, high: u32| Interval::integers(low.into(), high.into(), to);
    let varying = fill(low ^ high);
    match operator {
        Resize => Interval::arc(low, high - low, to),
        SignExtend => Interval::arc(signed(low, from) as u128, high - low, to),
        CountOnes => {
            let least = (low & !varying).count_ones() + u32::from(low & varying != 0);
            counts(least, (high | varying).count_ones())
        }
        LeadingZeros => {
            let unused = 128 - u32::from(from);
            counts(high.leading_zeros() - unused, low.leading_zeros() - unused)
        }
        TrailingZeros if low == 0 => counts(0, from.into()),
        TrailingZeros => counts(0, low.trailing_zeros().max(varying.count_ones().max(1) - 1)),
        _ => Interval::any(to),
    }
}

fn binary(operator: Operator, width: u8, a: Span, b: Span) -> Interval {
    let both_lengths = || (a.1 - a.0).saturating_add(b.1 - b.0);
    let at = |a, b| operator.apply(width, width, a, b);
    match operator {
        Add => Interval::arc(a.0.wrapping_add(b.0), both_lengths(), width),
        Sub => Interval::arc(a.0.wrapping_sub(b.1), both_lengths(), width),
        Mul => product(width, a, b),
        UnsignedDiv | SignedDiv | UnsignedRem | SignedRem => division(operator, width, a, b),
        And | Or | Xor => bitwise(operator, width, a, b),
        ShiftLeft => shift_left(width, a, b),
        ShiftRightArithmetic if a.0 >= sign_bit(width) => {
            Interval::unsigned_range(at(a.0, b.0), at(a.1, b.1), width)
        }
        ShiftRightLogical | ShiftRightArithmetic => {
            Interval::unsigned_range(at(a.0, b.1), at(a.1, b.0), width)
        }
        _ => predicate(operator, width, a, b),
    }
}

fn predicate(operator: Operator, width: u8, a: Span, b: Span) -> Interval {
    let (signed_a, signed_b) = (as_signed(a, width), as_signed(b, width));
    let (may_differ, may_agree) = (a.0 != b.1 || a.1 != b.0, a.0 <= b.1 && b.0 <= a.1);
    let (may_fail, may_hold) = match operator {
        Equal => (may_differ, may_agree),
        NotEqual => (may_agree, may_differ),
        UnsignedLess => (a.1 >= b.0, a.0 < b.1),
        UnsignedLessOrEqual => (a.1 > b.0, a.0 <= b.1),
        SignedLess => (signed_a.1 >= signed_b.0, signed_a.0 < signed_b.1),
        SignedLessOrEqual => (signed_a.1 > signed_b.0, signed_a.0 <= signed_b.1),
        SignedAddOverflows | SignedSubOverflows | SignedMulOverflows => {
            let range = exact(arithmetic_of(operator), width, signed_a, signed_b);
            let (min, max) = signed_limits(width);
            (range.0 <= max && min <= range.1, !fits(range, width))
        }
        UnsignedAddOverflows | UnsignedMulOverflows => {
            let operator = arithmetic_of(operator);
            (!carries(operator, width, a.0, b.0), carries(operator, width, a.1, b.1))
        }
        _ => (true, true),
    };
    Interval::truths(may_fail, may_hold)
}

fn as_signed(span: Span, width: u8) -> (i128, i128) {
    (signed(span.0, width), signed(span.1, width))
}

/// The range of `Add`, `Sub` or `Mul` over the integers, saturated to `i128`.
fn exact(operator: Operator, width: u8, a: (i128, i128), b: (i128, i128)) -> (i128, i128) {
    match operator {
        Add => (a.0.saturating_add(b.0), a.1.saturating_add(b.1)),
        Sub => (a.0.saturating_sub(b.1), a.1.saturating_sub(b.0)),
        _ => {
            let times = |a: i128, b: i128| match width {
                ..=64 => i128::from(a as i64) * i128::from(b as i64),
                _ => a.saturating_mul(b),
            };
            let [p, q, r, s] = [times(a.0, b.0), times(a.0, b.1), times(a.1, b.0), times(a.1, b.1)];
            (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
        }
    }
}

fn is_saturated(range: (i128, i128)) -> bool {
    range.0 == i128::MIN || range.1 == i128::MAX
}

fn fits(range: (i128, i128), width: u8) -> bool {
    let (min, max) = signed_limits(width);
    min <= range.0 && range.1 <= max && !is_saturated(range)
}

fn carries(operator: Operator, width: u8, a: u128, b: u128) -> bool {
    let result = if operator == Add { a.checked_add(b) } else { a.checked_mul(b) };
    result.is_none_or(|result| result > mask(width))
}

fn product(width: u8, a: Span, b: Span) -> Interval {
    let range = exact(Mul, width, as_signed(a, width), as_signed(b, width));
    if is_saturated(range) {
        return Interval::any(width);
    }
    Interval::integers(range.0, range.1, width)
}

/// Whether a span is negative, and its absolute values.
fn magnitudes(span: Span, width: u8) -> (bool, Span) {
    let negated = |bits: u128| bits.wrapping_neg() & mask(width);
    if span.0 >= sign_bit(width) {
        (true, (negated(span.1), negated(span.0)))
    } else {
        (false, span)
    }
}

fn with_sign(is_negative: bool, (low, high): Span, width: u8) -> Interval {
    Interval::arc(if is_negative { high.wrapping_neg() } else { low }, high - low, width)
}

fn division(operator: Operator, width: u8, a: Span, b: Span) -> Interval {
    let is_remainder = matches!(operator, UnsignedRem | SignedRem);
    if b.0 == 0 {
        let at_zero = |a| operator.apply(width, width, a, 0);
        let by_zero = Interval::unsigned_range(at_zero(a.0), at_zero(a.1), width);
        return if b.1 == 0 {
            by_zero
        } else {
            by_zero.join(&division(operator, width, a, (1, b.1)))
        };
    }
    let ((a_is_negative, a), (b_is_negative, b)) = match operator {
        SignedDiv | SignedRem => (magnitudes(a, width), magnitudes(b, width)),
        _ => ((false, a), (false, b)),
    };
    let (least, most) = (quotient(a.0, b.1), quotient(a.1, b.0));
    if !is_remainder {
        return with_sign(a_is_negative != b_is_negative, (least, most), width);
    }
    let left_over =
        if least == most { (a.0 - least * b.1, a.1 - least * b.0) } else { (0, a.1.min(b.1 - 1)) };
    with_sign(a_is_negative, left_over, width)
}

fn bitwise(operator: Operator, width: u8, a: Span, b: Span) -> Interval {
    let (a, b) = if a.0 == a.1 { (b, a) } else { (a, b) };
    if b.0 == b.1 {
        // A constant keeps the order if it overwrites only the lowest of the bits that vary.
        let varying = fill(a.0 ^ a.1);
        let touched = varying & if operator == And { !b.0 } else { b.0 };
        let is_monotonic = match operator {
            Xor => touched == 0 || touched == varying,
            _ => touched == fill(touched),
        };
        if is_monotonic {
            let [p, q] = [a.0, a.1].map(|end| operator.apply(width, width, end, b.0));
            return Interval::unsigned_range(p.min(q), p.max(q), width);
        }
    }
    let [a_bits, b_bits] = [a, b].map(|span| KnownBits::of_span(span, width));
    let bits = KnownBits::apply(operator, width, width, &a_bits, &b_bits);
    let (low, high) = (bits.ones, !bits.zeros & mask(width));
    let sum = a.1.saturating_add(b.1);
    let (low, high) = match operator {
        And => (low, high.min(a.1).min(b.1)),
        Or => (low.max(a.0).max(b.0), high.min(sum)),
        _ => (low, high.min(sum)),
    };
    Interval::unsigned_range(low, high, width)
}

fn shift_left(width: u8, a: Span, b: Span) -> Interval {
    let last = u128::from(width - 1);
    if b.1 > last {
        let zero = Interval::unsigned_range(0, 0, width);
        return if b.0 > last { zero } else { zero.join(&shift_left(width, a, (b.0, last))) };
    }
    let (is_negative, (low, high)) = magnitudes(a, width);
    if u128::from(high.leading_zeros()) < b.1 {
        return Interval::any(width);
    }
    with_sign(is_negative, (low << b.0, high << b.1), width)
}
