//! From the operands of an operation to its results.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::signed;

use super::{Reading, Values};
use crate::domain::congruence::Congruence;
use crate::domain::interval::Interval;
use crate::domain::known_bits::KnownBits;
use crate::domain::signed_limits;

impl Values {
    /// At least every result, of `to` bits. A unary operator ignores `b`.
    pub fn apply(operator: Operator, to: u8, a: &Self, b: &Self) -> Self {
        let b = if operator.is_unary() { a } else { b };
        if operator.is_float() {
            return Self::apply_float(operator, to, a, b);
        }
        if let (Some(x), Some(y)) = (a.as_constant(), b.as_constant()) {
            return Self::exactly(operator.apply(a.width, to, x, y), to);
        }
        match operator {
            _ if !operator.is_unary() && a.is_any() && b.is_any() => return Self::any(to),
            _ if operator.is_predicate() => return Self::decide(operator, to, a, b),
            Resize | SignExtend if to == a.width => return *a,
            Add | Sub | Xor if a.is_any() || b.is_any() => return Self::any(to),
            _ => {}
        }
        let interval = Interval::apply(operator, a.width, to, &a.interval, &b.interval);
        let mut result = Self::unreduced(interval, Self::result_bits(operator, to, a, b), to);
        if let Some(reading) = Self::exact_reading(operator, to, a, b) {
            (result.congruence, result.reading) =
                (Self::result_congruence(operator, reading, a, b), reading);
        }
        let result = result.reduced().unwrap_or(Self::any(to));
        if matches!(operator, And | Or | Xor) {
            return result.with_numbers_of(operator, a, b);
        }
        result
    }

    /// At least the results of `Add`, `Sub` or `Mul` without signed overflow; `None` if there are none.
    pub fn apply_checked(operator: Operator, a: &Self, b: &Self) -> Option<Self> {
        let width = a.width;
        if let (Some(x), Some(y)) = (a.as_constant(), b.as_constant()) {
            let overflows = overflow_of(operator).apply(width, 1, x, y) == 1;
            return (!overflows).then(|| Self::exactly(operator.apply(width, width, x, y), width));
        }
        let interval = Interval::apply_checked(operator, width, &a.interval, &b.interval);
        let bits = KnownBits::apply(operator, width, width, &a.bits, &b.bits);
        let congruence = Self::result_congruence(operator, Reading::Signed, a, b);
        Self { congruence, ..Self::unreduced(interval, bits, width) }.reduced()
    }

    fn decide(operator: Operator, to: u8, a: &Self, b: &Self) -> Self {
        if matches!(operator, Equal | NotEqual) {
            let may_agree = a.meet(b).is_some();
            return if may_agree {
                Self::truths(true, true, to)
            } else {
                Self::exactly((operator == NotEqual).into(), to)
            };
        }
        let truths = Interval::apply(operator, a.width, 1, &a.interval, &b.interval);
        Self::truths(truths.contains(0), truths.contains(1), to)
    }

    pub(super) fn truths(may_fail: bool, may_hold: bool, width: u8) -> Self {
        match width {
            _ if may_fail != may_hold => Self::exactly(may_hold.into(), width),
            1 => Self::any(1),
            _ => Self::unsigned_range(0, 1, width),
        }
    }

    fn result_bits(operator: Operator, to: u8, a: &Self, b: &Self) -> KnownBits {
        let shift = |operator, amount: u32| a.bits.shifted(operator, to, amount.into());
        let power = || {
            b.as_constant().filter(|divisor| divisor.is_power_of_two()).map(u128::trailing_zeros)
        };
        match operator {
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => match b.as_constant() {
                Some(amount) => a.bits.shifted(operator, to, amount),
                None => a.bits.shifted_within(operator, to, &b.bits, b.unsigned()),
            },
            UnsignedDiv => {
                power().map_or(KnownBits::ANY, |amount| shift(ShiftRightLogical, amount))
            }
            SignedDiv if b.signed().0 > 0 => match power() {
                // Rounding towards zero is rounding down, if nothing is negative or nothing is cut.
                Some(amount) if a.signed().0 >= 0 || a.bits.zeros.trailing_ones() >= amount => {
                    shift(ShiftRightArithmetic, amount)
                }
                _ => KnownBits::ANY,
            },
            _ => KnownBits::apply(operator, a.width, to, &a.bits, &b.bits),
        }
    }

    /// The reading in which the operation does not wrap around, if a congruence may come of it.
    fn exact_reading(operator: Operator, to: u8, a: &Self, b: &Self) -> Option<Reading> {
        let has_congruence = !(a.congruence.is_any() && b.congruence.is_any());
        let without_wrap = |operator, b: &Interval| {
            if !Interval::may_overflow_signed(operator, to, &a.interval, b) {
                return Some(Reading::Signed);
            }
            (!Interval::may_overflow_unsigned(operator, to, &a.interval, b))
                .then_some(Reading::Unsigned)
        };
        match operator {
            Mul => without_wrap(Mul, &b.interval),
            _ if !has_congruence => None,
            Add | Sub => without_wrap(operator, &b.interval),
            ShiftLeft => {
                let factor = 1 << b.as_constant().filter(|&amount| amount < u128::from(to - 1))?;
                without_wrap(Mul, &Interval::unsigned_range(factor, factor, to))
            }
            UnsignedRem => Some(Reading::Unsigned),
            SignedRem => Some(Reading::Signed),
            Resize if to > a.width => Some(Reading::Unsigned),
            Resize | SignExtend => a.reading_that_fits(to),
            _ => None,
        }
    }

    /// A reading in which `width` bits hold every member.
    pub(super) fn reading_that_fits(&self, width: u8) -> Option<Reading> {
        let ((low, high), (min, max)) = (self.signed(), signed_limits(width));
        if min <= low && high <= max {
            return Some(Reading::Signed);
        }
        (self.unsigned().1 >> (width - 1) <= 1).then_some(Reading::Unsigned)
    }

    fn result_congruence(operator: Operator, reading: Reading, a: &Self, b: &Self) -> Congruence {
        let (left, right) = (a.congruence_as(reading), b.congruence_as(reading));
        match operator {
            Add => left.plus(right),
            Sub if left.is_any() => left,
            Sub => left.plus(right.negated()),
            Mul => left.times(right),
            ShiftLeft => left.times(Congruence::exactly(1 << b.bits.ones)),
            UnsignedRem | SignedRem => match b.magnitude(reading) {
                Some(divisor) => left.up_to_multiples_of(divisor),
                None => Congruence::ANY,
            },
            _ => left,
        }
    }

    /// The absolute value of a constant.
    pub(super) fn magnitude(&self, reading: Reading) -> Option<u128> {
        let bits = self.as_constant()?;
        Some(if reading == Reading::Signed {
            signed(bits, self.width).unsigned_abs()
        } else {
            bits
        })
    }
}

fn overflow_of(operator: Operator) -> Operator {
    match operator {
        Add => SignedAddOverflows,
        Sub => SignedSubOverflows,
        _ => SignedMulOverflows,
    }
}
