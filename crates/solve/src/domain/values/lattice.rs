//! Comparing, joining, widening and dividing sets of values.

use chaski_model::scalar::{mask, signed};

use super::{ALL_RANKS, Reading, Values};
use crate::domain::congruence::Congruence;
use crate::domain::float_range::{has_float_range, infinity, least_normal, rank_hull};
use crate::domain::interval::{Interval, Span};
use crate::domain::known_bits::KnownBits;
use crate::domain::sign_bit;

impl Values {
    /// True only if every member of `other` is one of `self`.
    pub fn includes(&self, other: &Self) -> bool {
        if let Some(constant) = other.as_constant() {
            return self.contains(constant);
        }
        self.bits.includes(&other.bits)
            && self.interval.includes(&other.interval)
            && (self.congruence.is_any()
                || self.congruence.includes(other.congruence_as(self.reading)))
            && (self.numbers == ALL_RANKS
                || rank_hull(self.numbers, other.number_ranks()) == self.numbers)
    }

    pub fn join(&self, other: &Self) -> Self {
        if self.includes(other) {
            return *self;
        }
        // Not reduced: there is little to gain, and `includes` must see both operands in it.
        let (interval, bits) = (self.interval.join(&other.interval), self.bits.join(&other.bits));
        let mut joined = Self::unreduced(interval, bits, self.width);
        let common = |reading| self.congruence_as(reading).join(other.congruence_as(reading));
        joined.congruence = common(Reading::Signed);
        if self.reading == Reading::Unsigned || other.reading == Reading::Unsigned {
            joined.congruence = common(Reading::Unsigned);
            if !joined.congruence.is_any() {
                joined.reading = Reading::Unsigned;
            }
        }
        if joined.congruence.modulus() == 0 {
            (joined.congruence, joined.reading) = (Congruence::ANY, Reading::Signed);
        }
        if has_float_range(self.width) && joined.may_hide_numbers() {
            joined.bound_numbers(rank_hull(self.number_ranks(), other.number_ranks()));
        }
        joined
    }

    /// At least the common members; `None` only if there are none.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        if other.includes(self) {
            return Some(*self);
        }
        if self.includes(other) {
            return Some(*other);
        }
        let (own, others) = (self.numbers, other.numbers);
        let both = Self {
            interval: self.interval.meet(&other.interval),
            bits: self.bits.meet(&other.bits)?,
            numbers: (own.0.max(others.0), own.1.min(others.1)),
            ..*self
        };
        both.reduced()?.with_congruence(other.congruence, other.reading)
    }

    /// At least the members other than `bits`; `None` only if there are none.
    pub fn without(&self, bits: u128) -> Option<Self> {
        let rest = self.interval.map(|(low, high)| match (low == bits, high == bits) {
            (true, true) => None,
            (is_low, is_high) => Some((low + u128::from(is_low), high - u128::from(is_high))),
        });
        self.in_interval(&rest)
    }

    /// Includes both, and gives up what has changed, so that a chain soon becomes stable. A bound
    /// that moves stops at the next of the sorted `thresholds`, and before the sign changes.
    pub fn widen(&self, next: &Self, thresholds: &[i128]) -> Self {
        if self.includes(next) {
            return *self;
        }
        let joined = self.join(next);
        let mut wide = joined;
        wide.interval = joined.interval.map(|span| Some(self.widened_span(span, thresholds)));
        // Two values show a stride for the first time; one that changes later is given up.
        let is_first_change = self.as_constant().is_some();
        if joined.bits != self.bits {
            let count = joined.bits.low_count();
            let keeps_stride = is_first_change || count == self.bits.low_count();
            wide.bits = if keeps_stride { joined.bits.lowest(count) } else { KnownBits::ANY };
        }
        if !is_first_change && joined.congruence != self.congruence_as(joined.reading) {
            wide.congruence = Congruence::ANY;
        }
        if joined.numbers != ALL_RANKS {
            let (old, new) = (self.number_ranks(), joined.numbers);
            let low = if new.0 < old.0 { ALL_RANKS.0 } else { new.0 };
            wide.numbers = (low, if new.1 > old.1 { ALL_RANKS.1 } else { new.1 });
        }
        wide.reduced().map_or(joined, |wide| wide.join(self).join(next))
    }

    fn widened_span(&self, (low, high): Span, thresholds: &[i128]) -> Span {
        let (width, sign) = (self.width, sign_bit(self.width));
        let Some(old) = self.interval.half(low >= sign) else { return (low, high) };
        let first = low & sign;
        let mut last = first + (sign - 1);
        // What looks like a float stops at infinity first, so as not to become a NaN.
        if has_float_range(width)
            && (least_normal(width)..=infinity(width)).contains(&(high - first))
        {
            last = first + infinity(width);
        }
        let readings = |bits: u128| {
            [Some(signed(bits, width)), i128::try_from(bits).ok()].into_iter().flatten()
        };
        let down = readings(low).filter_map(|bound| {
            let below = &thresholds[..thresholds.partition_point(|&threshold| threshold <= bound)];
            Some(below.last()?.abs_diff(bound))
        });
        let up = readings(high).filter_map(|bound| {
            let above = &thresholds[thresholds.partition_point(|&threshold| threshold < bound)..];
            Some(above.first()?.abs_diff(bound))
        });
        (
            if low < old.0 { low - down.fold(low - first, u128::min) } else { low },
            if high > old.1 { high + up.fold(last - high, u128::min) } else { high },
        )
    }

    /// A member at or near `bits`, where -1 is next to 0. `None` if none was found.
    pub fn nearest(&self, bits: u128) -> Option<u128> {
        let bits = bits & mask(self.width);
        if self.contains(bits) {
            return Some(bits);
        }
        let distance =
            |member: &u128| signed(*member, self.width).abs_diff(signed(bits, self.width));
        self.float_patterns()
            .flat_map(|part| part.spans())
            .flat_map(|(low, high)| [(low, high.min(bits)), (low.max(bits), high)])
            .filter(|(low, high)| low <= high)
            .filter_map(|span| self.tightened(span))
            .flat_map(|(low, high)| [low, high])
            .filter(|&member| self.contains(member))
            .min_by_key(distance)
    }

    /// Two smaller sets that cover this one; `None` for a constant.
    pub fn split(&self) -> Option<(Self, Self)> {
        let (low, high) = self.unsigned();
        if low == high {
            return None;
        }
        let sign = sign_bit(self.width);
        let middle = if low < sign && sign <= high { sign - 1 } else { low + (high - low) / 2 };
        let part = |low, high| self.in_interval(&Interval::unsigned_range(low, high, self.width));
        match (part(low, middle), part(middle + 1, high)) {
            (Some(lower), Some(upper)) => Some((lower, upper)),
            // The bounds were not members. Once only one is left, it covers the set twice.
            (Some(only), None) | (None, Some(only)) => only.split().or(Some((only, only))),
            (None, None) => Some((Self::exactly(low, self.width), Self::exactly(high, self.width))),
        }
    }
}
