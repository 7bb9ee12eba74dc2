//! From the result of an operation back to its operands.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{mask, signed};

use super::comparisons::compared;
use super::{Pair, Reading, Values};
use crate::domain::image::arithmetic_of;
use crate::domain::interval::Interval;
use crate::domain::known_bits::KnownBits;
use crate::domain::{low_mask, quotient, signed_limits};

impl Values {
    /// Keeps at least every pair of operands whose result is in `result`; `None` only if there is
    /// none. A unary operator hands `b` back as it is.
    pub fn narrow(operator: Operator, result: &Self, a: &Self, b: &Self) -> Option<(Self, Self)> {
        if (Equal..=SignedLessOrEqual).contains(&operator) {
            return match (result.contains(0), result.contains(1)) {
                (true, true) => Some((*a, *b)),
                (false, false) => None,
                (_, holds) => compared(operator, holds, a, b),
            };
        }
        let possible = Self::apply(operator, result.width, a, b);
        if result.includes(&possible) {
            return Some((*a, *b));
        }
        let result = &result.meet(&possible)?;
        if operator.is_float() {
            return Self::narrow_float(operator, result, a, b);
        }
        let within = |operand: &Self, operator, x, y| {
            operand.meet(&Self::apply(operator, operand.width, x, y))
        };
        match operator {
            Add | Xor => {
                let inverse = if operator == Add { Sub } else { Xor };
                let a = within(a, inverse, result, b)?;
                Some((a, b.meet(&Self::apply(inverse, b.width, result, &a))?))
            }
            Sub => {
                let a = within(a, Add, result, b)?;
                Some((a, b.meet(&Self::apply(Sub, b.width, &a, result))?))
            }
            Mul => {
                let (a, b) = shaved(operator, result, a, b)?;
                let a = a.wrapping_factor(result, &b)?;
                Some((a, b.wrapping_factor(result, &a)?))
            }
            And | Or => {
                let a = a.bitwise_operand(operator, result, b)?;
                Some((a, b.bitwise_operand(operator, result, &a)?))
            }
            UnsignedRem | SignedRem => {
                shaved(operator, result, &a.dividend(operator, result, b)?, b)
            }
            UnsignedDiv | SignedDiv => {
                shaved(operator, result, &a.before_division(operator, result, b)?, b)
            }
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => {
                shaved(operator, result, &a.before_shift(operator, result, b)?, b)
            }
            Resize | SignExtend => Some((a.before_cast(operator, result)?, *b)),
            ReverseBits => Some((within(a, operator, result, result)?, *b)),
            SwapBytes if a.width.is_multiple_of(8) => {
                Some((within(a, operator, result, result)?, *b))
            }
            SignedAddOverflows | SignedSubOverflows | SignedMulOverflows if !result.contains(1) => {
                Self::narrow_checked(arithmetic_of(operator), &Self::any(a.width), a, b)
            }
            _ => shaved(operator, result, a, b),
        }
    }

    /// As [`narrow`](Self::narrow) for `Add`, `Sub` or `Mul`, but drops pairs that overflow as signed.
    pub fn narrow_checked(
        operator: Operator,
        result: &Self,
        a: &Self,
        b: &Self,
    ) -> Option<(Self, Self)> {
        let possible = Self::apply_checked(operator, a, b)?;
        let may_overflow =
            Interval::may_overflow_signed(operator, a.width, &a.interval, &b.interval);
        if result.includes(&possible) && !may_overflow {
            return Some((*a, *b));
        }
        let result = &result.meet(&possible)?;
        match operator {
            Add => {
                let a = a.meet(&Self::apply_checked(Sub, result, b)?)?;
                Some((a, b.meet(&Self::apply_checked(Sub, result, &a)?)?))
            }
            Sub => {
                let a = a.meet(&Self::apply_checked(Add, result, b)?)?;
                Some((a, b.meet(&Self::apply_checked(Sub, &a, result)?)?))
            }
            _ => {
                let a = a.exact_factor(result, b)?.wrapping_factor(result, b)?;
                Some((a, b.exact_factor(result, &a)?.wrapping_factor(result, &a)?))
            }
        }
    }

    /// Divides the bounds of a product that does not overflow.
    fn exact_factor(&self, product: &Self, other: &Self) -> Option<Self> {
        let width = self.width;
        if other.contains(0) && product.contains(0) {
            return Some(*self);
        }
        let magnitudes = |(low, high)| {
            let [p, q] = [low, high].map(|end| signed(end, width).unsigned_abs());
            (signed(low, width) < 0, p.min(q), p.max(q))
        };
        self.in_interval(&product.interval.flat_map(|product| {
            other.interval.flat_map(|other| {
                let (product_is_negative, least, most) = magnitudes(product);
                let (other_is_negative, small, large) = magnitudes(other);
                if large == 0 {
                    return Interval::EMPTY;
                }
                let (low, high) =
                    (quotient(least + (large - 1), large), quotient(most, small.max(1)));
                let start = if product_is_negative != other_is_negative {
                    high.wrapping_neg()
                } else {
                    low
                };
                high.checked_sub(low)
                    .map_or(Interval::EMPTY, |length| Interval::arc(start, length, width))
            })
        }))
    }

    /// What holds of a factor even if the product wraps around.
    fn wrapping_factor(&self, product: &Self, other: &Self) -> Option<Self> {
        let factor = if product.contains(0) { *self } else { self.without(0)? };
        // The other factor is an odd number times 2 to the `shift`, and odd numbers have inverses.
        let shift = other.bits.zeros.trailing_ones();
        let known = other.bits.low_count().min(product.bits.low_count());
        if known <= shift {
            return Some(factor);
        }
        let bits = (product.bits.ones >> shift).wrapping_mul(odd_inverse(other.bits.ones >> shift));
        factor.with_bits(&KnownBits::new(bits, low_mask(known - shift)))
    }

    fn bitwise_operand(&self, operator: Operator, result: &Self, other: &Self) -> Option<Self> {
        let (KnownBits { zeros, ones }, (low, high)) = (result.bits, result.unsigned());
        let (bits, range) = match operator {
            And => (KnownBits { zeros: zeros & other.bits.ones, ones }, (low, mask(self.width))),
            _ => (KnownBits { zeros, ones: ones & other.bits.zeros }, (0, high)),
        };
        let operand = self
            .with_bits(&bits)?
            .in_interval(&Interval::unsigned_range(range.0, range.1, self.width))?;
        if other.changes_only_sign(operator) {
            return operand.in_floats(&result.floats().with_either_sign());
        }
        Some(shaved(operator, result, &operand, other)?.0)
    }

    fn dividend(&self, operator: Operator, remainder: &Self, divisor: &Self) -> Option<Self> {
        let reading = if operator == SignedRem { Reading::Signed } else { Reading::Unsigned };
        let dividend =
            self.with_bits(&remainder.bits.lowest(divisor.bits.zeros.trailing_ones()))?;
        let Some(divisor) = divisor.magnitude(reading).filter(|&divisor| divisor != 0) else {
            return Some(dividend);
        };
        dividend
            .with_congruence(remainder.congruence_as(reading).up_to_multiples_of(divisor), reading)
    }

    /// Finds at once, for a positive constant divisor, the bounds that bisection would.
    fn before_division(&self, operator: Operator, result: &Self, divisor: &Self) -> Option<Self> {
        let (width, (min, max)) = (self.width, signed_limits(self.width));
        let (divisor @ 1.., true) = (divisor.signed().0, divisor.as_constant().is_some()) else {
            return Some(*self);
        };
        if operator == UnsignedDiv {
            let ((low, high), divisor) = (result.unsigned(), divisor as u128);
            let high = high.saturating_mul(divisor).saturating_add(divisor - 1).min(mask(width));
            return self.in_interval(&Interval::unsigned_range(
                low.saturating_mul(divisor),
                high,
                width,
            ));
        }
        let (low, high) = result.signed();
        let low =
            low.saturating_mul(divisor).saturating_sub(if low <= 0 { divisor - 1 } else { 0 });
        let high =
            high.saturating_mul(divisor).saturating_add(if high >= 0 { divisor - 1 } else { 0 });
        self.in_interval(&Interval::integers(low.max(min), high.min(max), width))
    }

    fn before_shift(&self, operator: Operator, result: &Self, amount: &Self) -> Option<Self> {
        let Some(amount) = amount.as_constant().filter(|&amount| amount < self.width.into()) else {
            return Some(*self);
        };
        let back = |bits: u128| {
            if operator == ShiftLeft { bits >> amount } else { bits << amount & mask(self.width) }
        };
        self.with_bits(&KnownBits { zeros: back(result.bits.zeros), ones: back(result.bits.ones) })
    }

    fn before_cast(&self, operator: Operator, result: &Self) -> Option<Self> {
        let undone = |operator| self.meet(&Self::apply(operator, self.width, result, result));
        if result.width >= self.width {
            return undone(Resize);
        }
        match self.reading_that_fits(result.width) {
            Some(Reading::Signed) => undone(SignExtend),
            Some(Reading::Unsigned) => undone(Resize),
            None => Some(shaved(operator, result, &self.with_bits(&result.bits)?, self)?.0),
        }
    }
}

/// Cuts from both operands the ends whose results all miss the interval of `result`.
fn shaved(operator: Operator, result: &Values, a: &Values, b: &Values) -> Option<Pair> {
    let (from, to) = (a.width, result.width);
    let may_matter =
        |a: &_, b: &_| Interval::apply(operator, from, to, a, b).meets(&result.interval);
    let only = |(low, high)| Interval::unsigned_range(low, high, from);
    let a = a.in_interval(&a.interval.shaved(|span| may_matter(&only(span), &b.interval)))?;
    if operator.is_unary() || b.as_constant().is_some() {
        return Some((a, *b));
    }
    Some((a, b.in_interval(&b.interval.shaved(|span| may_matter(&a.interval, &only(span))))?))
}

/// The inverse modulo 2 to the 128. Each of Newton's steps doubles the correct bits, from 3.
fn odd_inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}
