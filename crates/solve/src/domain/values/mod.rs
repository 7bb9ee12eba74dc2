//! The reduced product of intervals, known bits, congruences and float ranges.

mod backward;
mod comparisons;
mod floats;
mod forward;
mod lattice;
mod parts;
mod reduce;

use chaski_model::scalar::{mask, signed};

use super::congruence::Congruence;
use super::float_range::Ranks;
use super::interval::Interval;
use super::known_bits::KnownBits;
use super::{low_mask, sign_bit};

/// A non-empty set of bit patterns of one width, from 1 to 128.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Values {
    interval: Interval,
    bits: KnownBits,
    /// Holds of the integers that `reading` makes of the patterns. Any for a constant.
    congruence: Congruence,
    reading: Reading,
    /// Bounds the members that are not NaN. A NaN's pattern lies beyond infinity, so it hides those
    /// bounds from the interval; otherwise the interval says it all, and this is [`ALL_RANKS`].
    numbers: Ranks,
    width: u8,
}

type Pair = (Values, Values);

const ALL_RANKS: Ranks = (i64::MIN, i64::MAX);

/// How a pattern stands for an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reading {
    Signed,
    Unsigned,
}

impl Values {
    pub fn any(width: u8) -> Self {
        Self::unreduced(Interval::any(width), KnownBits::ANY, width)
    }

    pub fn exactly(bits: u128, width: u8) -> Self {
        let bits = bits & mask(width);
        let interval = Interval::unsigned_range(bits, bits, width);
        Self::unreduced(interval, KnownBits::new(bits, mask(width)), width)
    }

    /// The integers `low..=high`, wrapped. If there are none, any value.
    pub fn from_integers(low: i128, high: i128, width: u8) -> Self {
        Self::within(Interval::integers(low, high, width), width)
    }

    /// The patterns `low..=high`, wrapped. If there are none, any value.
    pub fn unsigned_range(low: u128, high: u128, width: u8) -> Self {
        Self::within(
            high.checked_sub(low)
                .map_or(Interval::EMPTY, |length| Interval::arc(low, length, width)),
            width,
        )
    }

    fn within(interval: Interval, width: u8) -> Self {
        Self::unreduced(interval, KnownBits::ANY, width).reduced().unwrap_or(Self::any(width))
    }

    fn unreduced(interval: Interval, bits: KnownBits, width: u8) -> Self {
        let (congruence, reading) = (Congruence::ANY, Reading::Signed);
        Self { interval, bits, congruence, reading, numbers: ALL_RANKS, width }
    }

    pub fn width(&self) -> u8 {
        self.width
    }

    #[inline]
    pub fn as_constant(&self) -> Option<u128> {
        (self.bits.known() == mask(self.width)).then_some(self.bits.ones)
    }

    pub fn is_any(&self) -> bool {
        self.bits == KnownBits::ANY && *self == Self::any(self.width)
    }

    pub fn unsigned(&self) -> (u128, u128) {
        self.interval.unsigned()
    }

    pub fn signed(&self) -> (i128, i128) {
        self.interval.signed(self.width)
    }

    /// The bits known to be 0, and those known to be 1.
    pub fn known_bits(&self) -> (u128, u128) {
        (self.bits.zeros, self.bits.ones)
    }

    /// A modulus, which is 0 for a constant, and the residue of every unsigned value.
    pub fn congruence(&self) -> (u128, u128) {
        if let Some(constant) = self.as_constant() {
            return (0, constant);
        }
        let (odd, shift) = (self.congruence_as(Reading::Unsigned), self.bits.low_count());
        let low = self.bits.ones & low_mask(shift);
        match odd.modulus().checked_mul(1 << shift) {
            Some(modulus) => (modulus, low + (odd.steps_from(low, shift, true) << shift)),
            None => (1 << shift, low),
        }
    }

    fn congruence_as(&self, reading: Reading) -> Congruence {
        match (self.as_constant(), reading) {
            (Some(bits), Reading::Signed) => Congruence::exactly(signed(bits, self.width)),
            (Some(bits), _) => i128::try_from(bits).map_or(Congruence::ANY, Congruence::exactly),
            _ if reading == self.reading || self.interval.half(true).is_none() => self.congruence,
            _ if self.interval.half(false).is_some() => Congruence::ANY,
            _ => self.congruence.moved_by_wrap(self.width, reading == Reading::Unsigned),
        }
    }

    /// The congruence of the patterns that have the same sign as `bits`, read as unsigned.
    fn congruence_around(&self, bits: u128) -> Congruence {
        if self.reading == Reading::Signed && bits >= sign_bit(self.width) {
            return self.congruence.moved_by_wrap(self.width, true);
        }
        self.congruence
    }

    pub fn contains(&self, bits: u128) -> bool {
        self.interval.contains(bits)
            && self.bits.contains(bits)
            && (self.congruence.is_any()
                || self.congruence_around(bits).steps_from(bits, 0, true) == 0)
            && (self.numbers == ALL_RANKS || self.float_patterns().any(|part| part.contains(bits)))
    }
}
