//! What is known of every value of a term: an unsigned range, a signed range and its lowest bits.

use chaski_model::scalar::{mask, signed};

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub unsigned: (u128, u128),
    pub signed: (i128, i128),
    pub low: LowBits,
}

/// The lowest `count` bits are `value`.
#[derive(Clone, Copy, Debug)]
pub(super) struct LowBits {
    pub count: u8,
    pub value: u128,
}

impl LowBits {
    pub const UNKNOWN: Self = Self { count: 0, value: 0 };

    pub fn new(count: u8, value: u128) -> Self {
        if count == 0 { Self::UNKNOWN } else { Self { count, value: value & mask(count) } }
    }

    /// How many of the lowest bits are known to be 0.
    pub fn zeros(self) -> u8 {
        self.count.min(self.value.trailing_zeros() as u8)
    }

    /// The bits that both know and agree on.
    pub fn common(self, other: Self) -> Self {
        let agreeing = (self.value ^ other.value).trailing_zeros() as u8;
        Self::new(self.count.min(other.count).min(agreeing), self.value)
    }

    pub fn contradicts(self, other: Self) -> bool {
        self.common(other).count < self.count.min(other.count)
    }
}

pub(super) fn signed_range(width: u8) -> (i128, i128) {
    let max = (mask(width) >> 1) as i128;
    (-max - 1, max)
}

impl Facts {
    pub fn any(width: u8) -> Self {
        Self { unsigned: (0, mask(width)), signed: signed_range(width), low: LowBits::UNKNOWN }
    }

    pub fn exactly(value: u128, width: u8) -> Self {
        let as_signed = signed(value, width);
        let low = LowBits { count: width, value };
        Self { unsigned: (value, value), signed: (as_signed, as_signed), low }
    }

    pub fn only_value(&self) -> Option<u128> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    /// What holds of a value that is described by either.
    pub fn join(&self, other: &Self) -> Self {
        Self {
            unsigned: hull(self.unsigned, other.unsigned),
            signed: hull(self.signed, other.signed),
            low: self.low.common(other.low),
        }
    }

    /// Lets each kind of fact sharpen the others.
    pub fn reduced(mut self, width: u8) -> Self {
        if self.low.count >= width {
            return Self::exactly(self.low.value & mask(width), width);
        }
        if (self.signed.0 < 0) == (self.signed.1 < 0) {
            let bits = |bound: i128| bound as u128 & mask(width);
            self.unsigned = overlap(self.unsigned, (bits(self.signed.0), bits(self.signed.1)));
        }
        if self.low.count > 0 {
            let modulus = mask(self.low.count);
            self.unsigned.0 += self.low.value.wrapping_sub(self.unsigned.0) & modulus;
            self.unsigned.1 -= self.unsigned.1.wrapping_sub(self.low.value) & modulus;
        }
        let as_signed = (signed(self.unsigned.0, width), signed(self.unsigned.1, width));
        if as_signed.0 <= as_signed.1 {
            self.signed = overlap(self.signed, as_signed);
        }
        self
    }

    pub fn pack(&self) -> PackedFacts {
        let unsigned = |bound: u128| u64::try_from(bound).unwrap_or(u64::MAX);
        let signed = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        PackedFacts {
            unsigned: (unsigned(self.unsigned.0), unsigned(self.unsigned.1)),
            signed: (signed(self.signed.0), signed(self.signed.1)),
            low_value: self.low.value as u64,
            low_count: self.low.count.min(64),
        }
    }
}

fn hull<T: Ord>(a: (T, T), b: (T, T)) -> (T, T) {
    (a.0.min(b.0), a.1.max(b.1))
}

fn overlap<T: Ord>(a: (T, T), b: (T, T)) -> (T, T) {
    (a.0.max(b.0), a.1.min(b.1))
}

/// [`Facts`] in half the space. In a term of over 64 bits, a saturated bound is no bound.
pub(super) struct PackedFacts {
    unsigned: (u64, u64),
    signed: (i64, i64),
    low_value: u64,
    low_count: u8,
}

impl PackedFacts {
    pub fn unpack(&self, width: u8) -> Facts {
        let mut facts = Facts {
            unsigned: (self.unsigned.0.into(), self.unsigned.1.into()),
            signed: (self.signed.0.into(), self.signed.1.into()),
            low: LowBits { count: self.low_count, value: self.low_value.into() },
        };
        if width > 64 {
            let any = Facts::any(width);
            if self.unsigned.1 == u64::MAX {
                facts.unsigned.1 = any.unsigned.1;
            }
            if self.signed.0 == i64::MIN {
                facts.signed.0 = any.signed.0;
            }
            if self.signed.1 == i64::MAX {
                facts.signed.1 = any.signed.1;
            }
        }
        facts
    }
}
