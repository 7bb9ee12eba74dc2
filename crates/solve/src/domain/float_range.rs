//! IEEE intervals with NaN, for `float` and `double`.
//!
//! Among numbers of one sign each rounded operation is monotonic in each operand, so the concrete
//! operation on the ends of the ranges gives exact bounds, signed zeros and rounding included.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_to_f64, signed};

use super::interval::{Interval, Span};
use super::sign_bit;

/// A range of ranks: a number's place in the order from -∞ to +∞, with -0 at -1 and +0 at 0.
pub(super) type Ranks = (i64, i64);

pub(super) const NO_RANKS: Ranks = (i64::MAX, i64::MIN);

pub(super) fn has_float_range(width: u8) -> bool {
    width == 32 || width == 64
}

pub(super) fn infinity(width: u8) -> u128 {
    if width == 32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits().into() }
}

pub(super) fn least_normal(width: u8) -> u128 {
    1 << infinity(width).trailing_zeros()
}

fn is_nan(bits: u128, width: u8) -> bool {
    bits & !sign_bit(width) > infinity(width)
}

pub(super) fn rank(bits: u128, width: u8) -> i64 {
    let magnitude = (bits & !sign_bit(width)) as i64;
    if bits >= sign_bit(width) { !magnitude } else { magnitude }
}

pub(super) fn at_rank(rank: i64, width: u8) -> u128 {
    if rank < 0 { sign_bit(width) | !rank as u128 } else { rank as u128 }
}

pub(super) fn rank_hull(a: Ranks, b: Ranks) -> Ranks {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The patterns of the numbers with these ranks.
pub(super) fn numbers_between((low, high): Ranks, width: u8) -> Interval {
    let top = infinity(width) as i64;
    let (low, high) = (low.max(!top), high.min(top));
    let span = |from, to| Interval::unsigned_range(at_rank(from, width), at_rank(to, width), width);
    match (low < 0, high < 0) {
        _ if low > high => Interval::EMPTY,
        (true, true) => span(high, low),
        (true, false) => span(-1, low).join(&span(0, high)),
        (false, _) => span(low, high),
    }
}

pub(super) fn nans(width: u8) -> Interval {
    Interval::any(width).map(|(zero, last)| Some((zero + infinity(width) + 1, last)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FloatRange {
    /// The patterns that are not NaN.
    pub numbers: Interval,
    pub may_be_nan: bool,
    pub width: u8,
}

impl FloatRange {
    pub fn ranks(&self) -> Ranks {
        self.numbers.spans().map(|span| self.ranks_of(span)).fold(NO_RANKS, rank_hull)
    }

    fn ranks_of(&self, span: Span) -> Ranks {
        let (p, q) = (rank(span.0, self.width), rank(span.1, self.width));
        (p.min(q), p.max(q))
    }

    pub fn bounds(&self) -> Option<(f64, f64)> {
        let (low, high) = self.ranks();
        let number = |rank| float_to_f64(at_rank(rank, self.width), self.width);
        (low <= high).then(|| (number(low), number(high)))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.may_be_nan && other.may_be_nan || self.numbers.meets(&other.numbers)
    }

    /// Keeps the numbers that `may_matter` cannot reject, and NaN if it does not reject that.
    pub fn shaved(&self, may_matter: impl Fn(&Self) -> bool) -> Self {
        let only = |(low, high)| Self {
            numbers: Interval::unsigned_range(low, high, self.width),
            may_be_nan: false,
            width: self.width,
        };
        Self {
            numbers: self.numbers.shaved(|span| may_matter(&only(span))),
            may_be_nan: self.may_be_nan && may_matter(&Self { numbers: Interval::EMPTY, ..*self }),
            width: self.width,
        }
    }

    /// `FloatAdd`, `FloatSub`, `FloatMul` or `FloatDiv`.
    pub fn arithmetic(operator: Operator, a: &Self, b: &Self) -> Self {
        let width = a.width;
        let mut may_be_nan = a.may_be_nan || b.may_be_nan;
        let numbers = a.numbers.flat_map(|a| {
            b.numbers.flat_map(|b| {
                let mut ranks = NO_RANKS;
                // Only zeros and infinities make a NaN, and they are ends. Along an edge from such a
                // corner the result is constant, so the other corners still have the extremes.
                for (x, y) in [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)] {
                    let result = operator.apply(width, width, x, y);
                    if is_nan(result, width) {
                        may_be_nan = true;
                    } else {
                        ranks = rank_hull(ranks, (rank(result, width), rank(result, width)));
                    }
                }
                numbers_between(ranks, width)
            })
        });
        Self { numbers, may_be_nan, width }
    }

    /// What a conversion makes of numbers or integers of `from` bits.
    pub fn converted(operator: Operator, from: u8, to: u8, source: &Interval) -> Self {
        let numbers = source.flat_map(|(low, high)| {
            let [p, q] = [low, high].map(|end| rank(operator.apply(from, to, end, 0), to));
            numbers_between((p.min(q), p.max(q)), to)
        });
        Self { numbers, may_be_nan: false, width: to }
    }

    pub fn resized(&self, to: u8) -> Self {
        let numbers = Self::converted(FloatConvert, self.width, to, &self.numbers);
        Self { may_be_nan: self.may_be_nan, ..numbers }
    }

    /// `FloatToSigned` or `FloatToUnsigned`.
    pub fn truncated(&self, operator: Operator, to: u8) -> Interval {
        let integers = self.numbers.flat_map(|(low, high)| {
            let [p, q] = [low, high].map(|end| operator.apply(self.width, to, end, 0));
            if operator == FloatToUnsigned {
                return Interval::unsigned_range(p.min(q), p.max(q), to);
            }
            let (p, q) = (signed(p, to), signed(q, to));
            Interval::integers(p.min(q), p.max(q), to)
        });
        if self.may_be_nan { integers.join(&Interval::unsigned_range(0, 0, to)) } else { integers }
    }

    /// The members that stand in one of `relations` to some member of `other`.
    pub fn related(&self, relations: u8, other: &Self) -> Self {
        let allows = |relation| relations & relation != 0;
        let may_be_nan = self.may_be_nan && allows(Relations::UNORDERED);
        if other.may_be_nan && allows(Relations::UNORDERED) {
            return *self;
        }
        let numbers = other.numbers.flat_map(|span| {
            let (low, high) = other.ranks_of(span);
            [
                (Relations::LESS, (i64::MIN, with_both_zeros((high, high)).0 - 1)),
                (Relations::EQUAL, with_both_zeros((low, high))),
                (Relations::GREATER, (with_both_zeros((low, low)).1 + 1, i64::MAX)),
            ]
            .into_iter()
            .filter(|&(relation, _)| allows(relation))
            .map(|(_, ranks)| numbers_between(ranks, self.width).meet(&self.numbers))
            .fold(Interval::EMPTY, |all, part| all.join(&part))
        });
        Self { numbers, may_be_nan, width: self.width }
    }

    pub fn is_empty(&self) -> bool {
        !self.may_be_nan && self.numbers.is_empty()
    }

    /// Clears, sets or flips the sign, for `And`, `Or` or `Xor`.
    pub fn with_changed_sign(&self, operator: Operator) -> Self {
        let (width, constant) = (self.width, sign_mask(operator, self.width));
        let constant = Interval::unsigned_range(constant, constant, width);
        Self { numbers: Interval::apply(operator, width, width, &self.numbers, &constant), ..*self }
    }

    pub fn with_either_sign(&self) -> Self {
        Self { numbers: self.numbers.join(&self.with_changed_sign(Xor).numbers), ..*self }
    }
}

/// The constant with which a bitwise operator touches only the sign.
pub(super) fn sign_mask(operator: Operator, width: u8) -> u128 {
    sign_bit(width) - u128::from(operator == And)
}

/// Takes in the other zero, which compares as equal, where a bound is a zero.
pub(super) fn with_both_zeros((low, high): Ranks) -> Ranks {
    (if low == 0 { -1 } else { low }, if high == -1 { 0 } else { high })
}
