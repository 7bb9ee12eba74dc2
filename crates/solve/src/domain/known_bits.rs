//! The bits that are the same in every value.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::mask;

use super::interval::Span;
use super::{fill, low_mask};

/// Neither mask reaches past the width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct KnownBits {
    pub zeros: u128,
    pub ones: u128,
}

impl KnownBits {
    pub const ANY: Self = Self { zeros: 0, ones: 0 };

    /// The bits of `value` that `known` selects.
    pub fn new(value: u128, known: u128) -> Self {
        Self { zeros: !value & known, ones: value & known }
    }

    pub fn of_span((low, high): Span, width: u8) -> Self {
        Self::new(low, !fill(low ^ high) & mask(width))
    }

    pub fn known(&self) -> u128 {
        self.zeros | self.ones
    }

    /// How many of the lowest bits are all known.
    pub fn low_count(&self) -> u32 {
        self.known().trailing_ones()
    }

    pub fn lowest(&self, count: u32) -> Self {
        Self::new(self.ones, self.known() & low_mask(count))
    }

    pub fn contains(&self, bits: u128) -> bool {
        self.conflicts(bits) == 0
    }

    fn conflicts(&self, bits: u128) -> u128 {
        bits & self.zeros | !bits & self.ones
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.join(other) == *self
    }

    pub fn join(&self, other: &Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    pub fn meet(&self, other: &Self) -> Option<Self> {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones | other.ones);
        (zeros & ones == 0).then_some(Self { zeros, ones })
    }

    fn inverted(&self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    /// The least match from `bound` up, which may lie past the width.
    pub fn at_least(&self, bound: u128) -> Option<u128> {
        let conflicts = self.conflicts(bound);
        if conflicts == 0 {
            return Some(bound);
        }
        // Raise the lowest bit that can be raised, at or above the highest conflict.
        let raisable = !bound & !self.zeros & !(fill(conflicts) >> 1);
        let raised = raisable & raisable.wrapping_neg();
        let below = raised.checked_sub(1)?;
        Some(bound & !below | raised | self.ones & below)
    }

    pub fn at_most(&self, bound: u128) -> Option<u128> {
        self.inverted().at_least(!bound).map(|bits| !bits)
    }

    #[inline]
    pub fn apply(operator: Operator, from: u8, to: u8, a: &Self, b: &Self) -> Self {
        let moved = || Self {
            zeros: operator.apply(from, to, a.zeros, 0),
            ones: operator.apply(from, to, a.ones, 0),
        };
        match operator {
            Add => sum(a, b, 0, to),
            Sub => sum(a, &b.inverted(), 1, to),
            Mul => product(a, b, to),
            And => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            Or => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            Xor => Self::new(a.ones ^ b.ones, a.known() & b.known()),
            // What is subtracted is a multiple of the divisor.
            UnsignedRem | SignedRem => a.lowest(b.zeros.trailing_ones()),
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => {
                a.shifted_within(operator, to, b, (0, mask(to)))
            }
            Resize => Self { zeros: (a.zeros | !mask(from)) & mask(to), ones: a.ones & mask(to) },
            SignExtend | SwapBytes | ReverseBits
                if operator != SwapBytes || from.is_multiple_of(8) =>
            {
                moved()
            }
            _ => Self::ANY,
        }
    }

    pub fn shifted(&self, operator: Operator, width: u8, amount: u128) -> Self {
        let shift = |bits| operator.apply(width, width, bits, amount);
        Self { zeros: !shift(!self.zeros & mask(width)) & mask(width), ones: shift(self.ones) }
    }

    /// Shifts by every amount in `range` that matches `amount`.
    pub fn shifted_within(
        &self,
        operator: Operator,
        width: u8,
        amount: &Self,
        range: Span,
    ) -> Self {
        let range = (range.0.max(amount.ones), range.1.min(!amount.zeros & mask(width)));
        // All amounts from the width up have the same effect.
        let too_far = (range.1 >= width.into()).then_some(width.into());
        let amounts =
            (range.0..=range.1.min(u128::from(width - 1))).filter(|&n| amount.contains(n));
        let mut common = Self { zeros: mask(width), ones: mask(width) };
        for amount in too_far.into_iter().chain(amounts) {
            common = common.join(&self.shifted(operator, width, amount));
            if common == Self::ANY {
                break;
            }
        }
        common
    }
}

/// A carry is known where the least and the greatest sum agree on it.
fn sum(a: &KnownBits, b: &KnownBits, carry: u128, width: u8) -> KnownBits {
    let least = a.ones.wrapping_add(b.ones).wrapping_add(carry);
    let greatest = (!a.zeros).wrapping_add(!b.zeros).wrapping_add(carry);
    KnownBits::new(least, a.known() & b.known() & !(least ^ greatest) & mask(width))
}

fn product(a: &KnownBits, b: &KnownBits, width: u8) -> KnownBits {
    for (factor, other) in [(a, b), (b, a)] {
        if factor.known() == mask(width) && factor.ones.is_power_of_two() {
            return other.shifted(ShiftLeft, width, factor.ones.trailing_zeros().into());
        }
    }
    let count =
        (a.low_count() + b.zeros.trailing_ones()).min(b.low_count() + a.zeros.trailing_ones());
    KnownBits::new(a.ones.wrapping_mul(b.ones), low_mask(count) & mask(width))
}
