//! Congruences of mathematical integers, to an odd modulus.
//!
//! The power-of-two part of a modulus is the same thing as known low bits, and is the only part
//! that survives wrap-around, so it is left to [`KnownBits`](super::known_bits::KnownBits).

use super::remainder;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Congruence {
    /// Odd, or 0 for a constant.
    modulus: u32,
    residue: i64,
}

impl Congruence {
    pub const ANY: Self = Self { modulus: 1, residue: 0 };

    pub fn exactly(value: i128) -> Self {
        i64::try_from(value).map_or(Self::ANY, |residue| Self { modulus: 0, residue })
    }

    pub fn new(modulus: u128, residue: i128) -> Self {
        if modulus == 0 {
            return Self::exactly(residue);
        }
        match u32::try_from(modulus >> modulus.trailing_zeros()) {
            Ok(1) | Err(_) => Self::ANY,
            Ok(modulus) => Self { modulus, residue: modulo(residue, modulus).into() },
        }
    }

    pub fn is_any(self) -> bool {
        self.modulus == 1
    }

    pub fn modulus(self) -> u128 {
        self.modulus.into()
    }

    pub fn residue(self) -> i128 {
        self.residue.into()
    }

    pub fn includes(self, other: Self) -> bool {
        self.join(other) == self
    }

    pub fn join(self, other: Self) -> Self {
        if self.is_any() || other.is_any() {
            return Self::ANY;
        }
        let distance = self.residue.abs_diff(other.residue).into();
        Self::new(gcd(gcd(self.modulus(), other.modulus()), distance), self.residue())
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        if self.includes(other) {
            return Some(other);
        }
        if other.includes(self) {
            return Some(self);
        }
        if self.modulus == 0 || other.modulus == 0 {
            return None;
        }
        let common = gcd(self.modulus(), other.modulus()) as i64;
        let distance = other.residue - self.residue;
        if distance % common != 0 {
            return None;
        }
        // The Chinese remainder theorem.
        let (own, rest) = (i64::from(self.modulus), i64::from(other.modulus) / common);
        let steps = i128::from(distance / common) * i128::from(inverse(own / common, rest));
        let both =
            Self::new(self.modulus() * rest as u128, self.residue() + steps * i128::from(own));
        Some(if both.is_any() { self } else { both })
    }

    pub fn plus(self, other: Self) -> Self {
        if self.is_any() || other.is_any() {
            return Self::ANY;
        }
        Self::new(gcd(self.modulus(), other.modulus()), self.residue() + other.residue())
    }

    pub fn negated(self) -> Self {
        Self::new(self.modulus(), -self.residue())
    }

    pub fn times(self, other: Self) -> Self {
        let cross = |a: Self, b: Self| a.modulus() * b.residue().unsigned_abs();
        let modulus = gcd(self.modulus() * other.modulus(), cross(self, other));
        Self::new(gcd(modulus, cross(other, self)), self.residue() * other.residue())
    }

    /// What remains true once any multiple of `step` is added.
    pub fn up_to_multiples_of(self, step: u128) -> Self {
        self.plus(Self::new(step, 0))
    }

    /// After adding or subtracting 2 to the `width`, which changes how a negative is read.
    pub fn moved_by_wrap(self, width: u8, is_upwards: bool) -> Self {
        if self.modulus <= 1 {
            return Self::ANY;
        }
        let wrap = 2 * remainder(1 << (width - 1), self.modulus()) as i128;
        Self::new(self.modulus(), self.residue() + if is_upwards { wrap } else { -wrap })
    }

    /// How many steps of 2 to the `shift` lead up, or down, from `start` to a member.
    /// The modulus must not be 0.
    pub fn steps_from(self, start: u128, shift: u32, is_upwards: bool) -> u128 {
        let (modulus, residue) = (u64::from(self.modulus), self.residue as u64);
        let start = remainder(start, self.modulus()) as u64;
        let (from, to) = if is_upwards { (start, residue) } else { (residue, start) };
        let mut steps = if to >= from { to - from } else { to + modulus - from };
        for _ in 0..shift {
            steps = (steps + (steps & 1) * modulus) / 2;
        }
        steps.into()
    }
}

fn modulo(value: i128, modulus: u32) -> u32 {
    let rest = remainder(value.unsigned_abs(), modulus.into()) as u32;
    if value < 0 && rest != 0 { modulus - rest } else { rest }
}

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b > 1 {
        (a, b) = (b, remainder(a, b));
    }
    if b == 1 { 1 } else { a }
}

/// The inverse of `value`, which is coprime to `modulus`; it may be negative.
fn inverse(value: i64, modulus: i64) -> i64 {
    let (mut rests, mut factors) = ((value, modulus), (1, 0));
    while rests.1 != 0 {
        let times = rests.0 / rests.1;
        rests = (rests.1, rests.0 - times * rests.1);
        factors = (factors.1, factors.0 - times * factors.1);
    }
    factors.0
}
