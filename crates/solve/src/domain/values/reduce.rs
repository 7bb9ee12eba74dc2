//! Lets each domain of the product sharpen the others.

use super::{ALL_RANKS, Reading, Values};
use crate::domain::congruence::Congruence;
use crate::domain::interval::{Interval, Span};
use crate::domain::known_bits::KnownBits;

/// Scattered known bits and a congruence can push a bound in turn for a long time.
const MOST_ROUNDS: usize = 4;

impl Values {
    /// The same set, described more tightly; `None` if it turns out to be empty.
    pub(super) fn reduced(mut self) -> Option<Self> {
        if self.congruence.modulus() == 0 {
            self.congruence = Congruence::ANY;
        }
        if self.numbers != ALL_RANKS {
            self.interval =
                self.float_patterns().fold(Interval::EMPTY, |all, part| all.join(&part));
        }
        if self.bits != KnownBits::ANY || !self.congruence.is_any() {
            self.interval = self.interval.map(|span| self.tightened(span));
        }
        let prefixes = self.interval.spans().map(|span| KnownBits::of_span(span, self.width));
        self.bits = self.bits.meet(&prefixes.reduce(|a, b| a.join(&b))?)?;
        if let Some(constant) = self.as_constant() {
            return self.contains(constant).then(|| Self::exactly(constant, self.width));
        }
        if self.reading == Reading::Unsigned && (self.congruence.is_any() || self.has_one_sign()) {
            (self.congruence, self.reading) =
                (self.congruence_as(Reading::Signed), Reading::Signed);
        }
        if self.numbers != ALL_RANKS {
            self.bound_numbers(self.number_ranks());
        }
        Some(self)
    }

    fn has_one_sign(&self) -> bool {
        self.interval.spans().count() == 1
    }

    /// Moves the ends of a span inwards, past patterns that the bits or the congruence rule out.
    pub(super) fn tightened(&self, (mut low, mut high): Span) -> Option<Span> {
        let congruence = self.congruence_around(low);
        for _ in 0..MOST_ROUNDS {
            (low, high) = (self.bits.at_least(low)?, self.bits.at_most(high)?);
            if low > high || congruence.is_any() {
                break;
            }
            let shift = self.bits.low_count().min(127);
            let up = congruence.steps_from(low, shift, true);
            let down = congruence.steps_from(high, shift, false);
            if up.max(down) > (high - low) >> shift {
                return None;
            }
            (low, high) = (low + (up << shift), high - (down << shift));
            if self.bits.contains(low) && self.bits.contains(high) {
                break;
            }
        }
        (low <= high).then_some((low, high))
    }

    pub(super) fn in_interval(&self, interval: &Interval) -> Option<Self> {
        let interval = self.interval.meet(interval);
        if interval == self.interval { Some(*self) } else { Self { interval, ..*self }.reduced() }
    }

    pub(super) fn with_bits(&self, bits: &KnownBits) -> Option<Self> {
        let bits = self.bits.meet(bits)?;
        if bits == self.bits { Some(*self) } else { Self { bits, ..*self }.reduced() }
    }

    pub(super) fn with_congruence(&self, congruence: Congruence, reading: Reading) -> Option<Self> {
        if congruence.is_any() {
            return Some(*self);
        }
        let congruence = self.congruence_as(reading).meet(congruence)?;
        if self.as_constant().is_some() && congruence.modulus() == 0 {
            return Some(*self);
        }
        Self { congruence, reading, ..*self }.reduced()
    }
}
