//! Values read as floats, and the operations on them. The bits of a NaN result are arbitrary.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, float_to_f64};

use super::{ALL_RANKS, Values};
use crate::domain::float_range::{
    FloatRange, NO_RANKS, Ranks, has_float_range, infinity, nans, numbers_between, rank, sign_mask,
    with_both_zeros,
};
use crate::domain::interval::Interval;
use crate::domain::sign_bit;

impl Values {
    /// The floats `low..=high`, with the bounds rounded to `width` bits; a zero stands for both zeros.
    /// If that is no value at all, or the width is neither 32 nor 64, any value.
    pub fn float_range(low: f64, high: f64, may_be_nan: bool, width: u8) -> Self {
        if !has_float_range(width) {
            return Self::any(width);
        }
        let rank = |bound| rank(float_from_f64(bound, width), width);
        let ranks = if low <= high { with_both_zeros((rank(low), rank(high))) } else { NO_RANKS };
        Self::from_floats(&FloatRange { numbers: numbers_between(ranks, width), may_be_nan, width })
    }

    /// The least and the greatest member that is a number, and whether one may be NaN.
    pub fn float(&self) -> (Option<(f64, f64)>, bool) {
        if !has_float_range(self.width) {
            return (Some((f64::NEG_INFINITY, f64::INFINITY)), true);
        }
        let floats = self.floats();
        (floats.bounds(), floats.may_be_nan)
    }

    fn from_floats(floats: &FloatRange) -> Self {
        let any = Self::any(floats.width);
        any.in_floats(floats).unwrap_or(any)
    }

    pub(super) fn floats(&self) -> FloatRange {
        FloatRange {
            numbers: self.interval.meet(&numbers_between(self.numbers, self.width)),
            may_be_nan: self.interval.meets(&nans(self.width)),
            width: self.width,
        }
    }

    pub(super) fn in_floats(&self, floats: &FloatRange) -> Option<Self> {
        let numbers = self.floats().numbers.meet(&floats.numbers);
        if !floats.may_be_nan {
            return self.in_interval(&numbers);
        }
        let interval = numbers.join(&self.interval.meet(&nans(self.width)));
        Self { interval, numbers: FloatRange { numbers, ..*floats }.ranks(), ..*self }.reduced()
    }

    /// The interval, less the gaps between the numbers and the NaNs.
    pub(super) fn float_patterns(&self) -> impl Iterator<Item = Interval> + use<> {
        if self.numbers == ALL_RANKS {
            return [self.interval, Interval::EMPTY].into_iter();
        }
        [self.floats().numbers, self.interval.meet(&nans(self.width))].into_iter()
    }

    pub(super) fn number_ranks(&self) -> Ranks {
        self.floats().ranks()
    }

    /// Whether a span runs from a number to a NaN.
    pub(super) fn may_hide_numbers(&self) -> bool {
        let is_nan = |bits: u128| bits & !sign_bit(self.width) > infinity(self.width);
        self.interval.spans().any(|(low, high)| !is_nan(low) && is_nan(high))
    }

    /// Stores the ranks of the numbers, unless the interval implies them.
    pub(super) fn bound_numbers(&mut self, ranks: Ranks) {
        self.numbers = ALL_RANKS;
        if ranks != self.number_ranks() {
            self.numbers = ranks;
        }
    }

    pub(super) fn apply_float(operator: Operator, to: u8, a: &Self, b: &Self) -> Self {
        if let (Some(x), Some(y)) = (a.as_constant(), b.as_constant()) {
            let result = operator.apply(a.width, to, x, y);
            if !gives_float(operator) || !float_to_f64(result, to).is_nan() {
                return Self::exactly(result, to);
            }
        }
        if !is_modelled(operator, a.width, to) {
            return Self::any(to);
        }
        let floats = match operator {
            FloatCompare(Relations(relations)) => {
                let may = |relations| !a.floats().related(relations, &b.floats()).is_empty();
                return Self::truths(may(!relations), may(relations), to);
            }
            FloatToSigned | FloatToUnsigned => {
                return Self::within(a.floats().truncated(operator, to), to);
            }
            SignedToFloat | UnsignedToFloat => {
                FloatRange::converted(operator, a.width, to, &a.interval)
            }
            FloatConvert => a.floats().resized(to),
            _ => FloatRange::arithmetic(operator, &a.floats(), &b.floats()),
        };
        Self::from_floats(&floats)
    }

    pub(super) fn narrow_float(
        operator: Operator,
        result: &Self,
        a: &Self,
        b: &Self,
    ) -> Option<(Self, Self)> {
        let (from, to) = (a.width, result.width);
        if !is_modelled(operator, from, to) {
            return Some((*a, *b));
        }
        let operand = match operator {
            FloatCompare(Relations(relations)) => {
                let relations = if result.contains(1) { relations } else { !relations };
                let a = a.in_floats(&a.floats().related(relations, &b.floats()))?;
                return Some((
                    a,
                    b.in_floats(&b.floats().related(mirrored(relations), &a.floats()))?,
                ));
            }
            FloatToSigned | FloatToUnsigned => {
                let may_matter =
                    |part: &FloatRange| part.truncated(operator, to).meets(&result.interval);
                a.in_floats(&a.floats().shaved(may_matter))
            }
            SignedToFloat | UnsignedToFloat => {
                let wanted = result.floats();
                a.in_interval(&a.interval.shaved(|(low, high)| {
                    let part = Interval::unsigned_range(low, high, from);
                    FloatRange::converted(operator, from, to, &part).meets(&wanted)
                }))
            }
            FloatConvert => {
                let wanted = result.floats();
                a.in_floats(&a.floats().shaved(|part| part.resized(to).meets(&wanted)))
            }
            _ => {
                let (wanted, right) = (result.floats(), b.floats());
                let may_matter =
                    |a: &_, b: &_| FloatRange::arithmetic(operator, a, b).meets(&wanted);
                let left = a.floats().shaved(|part| may_matter(part, &right));
                let right = right.shaved(|part| may_matter(&left, part));
                return Some((a.in_floats(&left)?, b.in_floats(&right)?));
            }
        };
        Some((operand?, *b))
    }

    /// Carries the bounds of numbers among NaNs through negation, `fabs` and `copysign`.
    pub(super) fn with_numbers_of(self, operator: Operator, a: &Self, b: &Self) -> Self {
        let (a, b) = if a.as_constant().is_some() { (b, a) } else { (a, b) };
        if !b.changes_only_sign(operator) {
            return self;
        }
        self.in_floats(&a.floats().with_changed_sign(operator)).unwrap_or(self)
    }

    /// Whether this, as the operand of a bitwise operator, leaves the magnitude of a float alone.
    pub(super) fn changes_only_sign(&self, operator: Operator) -> bool {
        has_float_range(self.width) && self.as_constant() == Some(sign_mask(operator, self.width))
    }
}

fn gives_float(operator: Operator) -> bool {
    !matches!(operator, FloatCompare(_) | FloatToSigned | FloatToUnsigned)
}

fn is_modelled(operator: Operator, from: u8, to: u8) -> bool {
    (matches!(operator, SignedToFloat | UnsignedToFloat) || has_float_range(from))
        && (!gives_float(operator) || has_float_range(to))
}

/// The same relations with the operands exchanged.
fn mirrored(relations: u8) -> u8 {
    let order = Relations::LESS | Relations::GREATER;
    if (relations & order).count_ones() == 1 { relations ^ order } else { relations }
}
