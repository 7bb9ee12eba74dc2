//! Values cut apart and put together, and their size.

use chaski_model::scalar::mask;

use super::Values;
use crate::domain::interval::Interval;
use crate::domain::known_bits::KnownBits;

impl Values {
    /// At least what is left of each member without its lowest `count` bits.
    pub fn above(&self, count: u8) -> Self {
        if count == 0 {
            return *self;
        }
        let width = self.width - count;
        let shifted = |(low, high)| Interval::unsigned_range(low >> count, high >> count, width);
        let bits = KnownBits { zeros: self.bits.zeros >> count, ones: self.bits.ones >> count };
        let result = Self::unreduced(self.interval.flat_map(shifted), bits, width);
        result.reduced().unwrap_or(Self::any(width))
    }

    /// At least each member of `high` followed by each of `low`.
    pub fn concat(high: &Self, low: &Self) -> Self {
        let (width, (least, most)) = (high.width + low.width, low.unsigned());
        let join = |upper: u128, lower: u128| upper << low.width | lower;
        let interval = high.interval.flat_map(|(first, last)| {
            Interval::unsigned_range(join(first, least), join(last, most), width)
        });
        let bits = KnownBits {
            zeros: join(high.bits.zeros, low.bits.zeros),
            ones: join(high.bits.ones, low.bits.ones),
        };
        Self::unreduced(interval, bits, width).reduced().unwrap_or(Self::any(width))
    }

    /// At least the members that agree with `bits` in the places of `known`; `None` only if there
    /// are none.
    pub fn matching(&self, bits: u128, known: u128) -> Option<Self> {
        self.with_bits(&KnownBits::new(bits, known & mask(self.width)))
    }

    /// An estimate of the number of members, less one.
    pub fn spread(&self) -> u128 {
        let lengths = self.interval.spans().map(|(low, high)| high - low + 1);
        let by_bounds = lengths.fold(0, u128::saturating_add).saturating_sub(1);
        let open_bits = u32::from(self.width) - self.bits.known().count_ones();
        by_bounds.min(crate::domain::low_mask(open_bits))
    }
}
