//! Intervals that respect wrap-around: one range for each value of the sign bit.
//!
//! That says as much as a signed and an unsigned range together. Within one half both orders
//! agree, so an operation has to consider only the ends of each range.

use chaski_model::scalar::{mask, signed};

use super::sign_bit;

/// The bit patterns from one to another, both included, in unsigned order.
pub(super) type Span = (u128, u128);

const NO_SPAN: Span = (u128::MAX, 0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    /// With the sign bit clear, then set.
    halves: [Span; 2],
}

impl Interval {
    pub const EMPTY: Self = Self { halves: [NO_SPAN; 2] };

    pub fn any(width: u8) -> Self {
        Self { halves: [(0, sign_bit(width) - 1), (sign_bit(width), mask(width))] }
    }

    /// Empty if `low > high`.
    pub fn unsigned_range(low: u128, high: u128, width: u8) -> Self {
        let sign = sign_bit(width);
        Self { halves: [checked((low, high.min(sign - 1))), checked((low.max(sign), high))] }
    }

    /// `start` and the `length` patterns after it, wrapping around.
    pub fn arc(start: u128, length: u128, width: u8) -> Self {
        if length >= mask(width) {
            return Self::any(width);
        }
        let (start, end) = (start & mask(width), start.wrapping_add(length) & mask(width));
        if start <= end {
            return Self::unsigned_range(start, end, width);
        }
        Self::unsigned_range(start, mask(width), width).join(&Self::unsigned_range(0, end, width))
    }

    /// The integers `low..=high`, wrapped.
    pub fn integers(low: i128, high: i128, width: u8) -> Self {
        if low > high { Self::EMPTY } else { Self::arc(low as u128, high.abs_diff(low), width) }
    }

    /// The possible values of a predicate.
    pub fn truths(may_fail: bool, may_hold: bool) -> Self {
        let half = |is_possible, bit| if is_possible { (bit, bit) } else { NO_SPAN };
        Self { halves: [half(may_fail, 0), half(may_hold, 1)] }
    }

    pub fn half(&self, is_negative: bool) -> Option<Span> {
        let span = self.halves[usize::from(is_negative)];
        (span.0 <= span.1).then_some(span)
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> + use<> {
        self.halves.into_iter().filter(|span| span.0 <= span.1)
    }

    pub fn is_empty(&self) -> bool {
        self.half(false).is_none() && self.half(true).is_none()
    }

    pub fn unsigned(&self) -> Span {
        hull(self.halves[0], self.halves[1])
    }

    pub fn signed(&self, width: u8) -> (i128, i128) {
        let low = self.half(true).unwrap_or(self.halves[0]).0;
        let high = self.half(false).unwrap_or(self.halves[1]).1;
        (signed(low, width), signed(high, width))
    }

    pub fn contains(&self, bits: u128) -> bool {
        self.halves.iter().any(|span| span.0 <= bits && bits <= span.1)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.join(other) == *self
    }

    pub fn join(&self, other: &Self) -> Self {
        let (a, b) = (&self.halves, &other.halves);
        Self { halves: [hull(a[0], b[0]), hull(a[1], b[1])] }
    }

    pub fn meet(&self, other: &Self) -> Self {
        let overlap = |a: Span, b: Span| checked((a.0.max(b.0), a.1.min(b.1)));
        let (a, b) = (&self.halves, &other.halves);
        Self { halves: [overlap(a[0], b[0]), overlap(a[1], b[1])] }
    }

    pub fn meets(&self, other: &Self) -> bool {
        !self.meet(other).is_empty()
    }

    /// Replaces each span with another in the same half.
    #[inline]
    pub fn map(&self, mut change: impl FnMut(Span) -> Option<Span>) -> Self {
        let mut half = |sign| self.half(sign).and_then(&mut change).map_or(NO_SPAN, checked);
        Self { halves: [half(false), half(true)] }
    }

    /// The join of what `image` makes of each span.
    #[inline]
    pub fn flat_map(&self, mut image: impl FnMut(Span) -> Self) -> Self {
        match (self.half(false), self.half(true)) {
            (Some(first), Some(second)) => image(first).join(&image(second)),
            (Some(only), None) | (None, Some(only)) => image(only),
            (None, None) => Self::EMPTY,
        }
    }

    /// Cuts from the ends of each span, by bisection, the stretches that `may_matter` rejects.
    /// This turns any sound forward function into a sound backward one.
    pub fn shaved(&self, may_matter: impl Fn(Span) -> bool) -> Self {
        self.map(|(low, high)| {
            if !may_matter((low, high)) {
                return None;
            }
            let low = low + longest(high - low, |count| !may_matter((low, low + (count - 1))));
            let cut = longest(high - low, |count| !may_matter((high - (count - 1), high)));
            Some((low, high - cut))
        })
    }
}

/// A large count, at most `limit`, that is 0 or was accepted.
fn longest(limit: u128, accepts: impl Fn(u128) -> bool) -> u128 {
    if limit == 0 || !accepts(1) {
        return 0;
    }
    let (mut accepted, mut limit) = (1, limit);
    while accepted < limit {
        let middle = limit - (limit - accepted) / 2;
        if accepts(middle) { accepted = middle } else { limit = middle - 1 }
    }
    accepted
}

fn checked(span: Span) -> Span {
    if span.0 <= span.1 { span } else { NO_SPAN }
}

fn hull(a: Span, b: Span) -> Span {
    (a.0.min(b.0), a.1.max(b.1))
}
