//! From bit patterns to integers.
//!
//! A slot's form has the same low bits as the slot, so wrapping arithmetic is plain arithmetic on
//! forms. Only what reads the slot as a number has to know how many times `2^width` lies between.

use chaski_model::scalar::Operator::*;

use super::form::{Form, Range, overlap};
use super::system::divided;
use super::translate::Translation;
use super::{Purpose, Target};
use crate::domain::Values;
use crate::tape::{Slot, Step};
use crate::terms::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    pub fn range(self, values: &Values) -> Range {
        match self {
            Self::Signed => values.signed(),
            Self::Unsigned => (values.unsigned().0 as i128, values.unsigned().1 as i128),
        }
    }

    pub fn limits(self, width: u8) -> Range {
        let low = if self == Self::Signed { -(1 << (width - 1)) } else { 0 };
        (low, low + (1 << width) - 1)
    }

    fn other(self) -> Self {
        if self == Self::Signed { Self::Unsigned } else { Self::Signed }
    }
}

/// An integer, and bounds that may be tighter than its form's.
#[derive(Clone)]
pub(super) struct Number {
    pub form: Form,
    pub range: Range,
}

/// For each step, the reading that its uses suggest. Any would be right; this one wraps least.
pub(super) fn preferences(steps: &[Step]) -> Vec<Reading> {
    let mut readings = vec![Reading::Signed; steps.len()];
    for (slot, step) in steps.iter().enumerate().rev() {
        let is_unsigned = match step.shape {
            Shape::Apply(Add | Sub | Mul, ..) | Shape::Ite(..) => {
                readings[slot] == Reading::Unsigned
            }
            Shape::Apply(UnsignedLess | UnsignedLessOrEqual | UnsignedDiv | UnsignedRem, ..)
            | Shape::Apply(UnsignedAddOverflows | UnsignedMulOverflows | Resize, ..)
            | Shape::Concat(..) => true,
            _ => false,
        };
        if is_unsigned {
            step.shape.operands().for_each(|operand| readings[operand] = Reading::Unsigned);
        }
    }
    readings
}

impl Translation<'_> {
    /// The reading in which some slots of one width span least.
    pub fn natural(&self, slots: &[Slot]) -> Reading {
        let span = |reading: Reading| -> i128 {
            let ranges = slots.iter().map(|&slot| reading.range(&self.domains[slot]));
            ranges.map(|(low, high)| high - low).sum()
        };
        let preferred = self.preferences[slots[0]];
        match self.steps[slots[0]].width {
            1 => Reading::Unsigned,
            _ if 2 * span(preferred.other()) <= span(preferred) && span(preferred) > 0 => {
                preferred.other()
            }
            _ => preferred,
        }
    }

    pub fn read(&mut self, slot: Slot, reading: Reading) -> Option<Number> {
        let (form, values) = (self.forms[slot].clone()?, &self.domains[slot]);
        let (range, width) = (reading.range(values), values.width());
        let known = |reading| self.readings.get(&(form.clone(), width, reading)).cloned();
        let both_agree = values.signed().0 >= 0;
        let exact = match known(reading).or_else(|| known(reading.other()).filter(|_| both_agree)) {
            Some(exact) => exact,
            None => {
                let wraps = self.multiple(&form, 1 << width, range)?;
                let exact = form.add(-(1 << width), &wraps)?;
                self.readings.insert((form, width, reading), exact.clone());
                exact
            }
        };
        self.system.require(&exact, range);
        self.number(exact, range)
    }

    /// Records that the low `width` bits of `form` read as `exact`.
    pub fn equate(&mut self, form: Form, width: u8, reading: Reading, exact: Form) -> Option<()> {
        self.system.require(&exact, reading.limits(width));
        let key = (form.wrapped(width), width, reading);
        let known = self.readings.entry(key).or_insert_with(|| exact.clone());
        self.system.require_zero(&known.add(-1, &exact)?);
        Some(())
    }

    pub fn number(&self, form: Form, range: Range) -> Option<Number> {
        let tight = overlap(range, form.range(&self.system.boxes)?);
        Some(Number { form, range: if tight.0 <= tight.1 { tight } else { range } })
    }

    /// The quotient by a positive divisor, rounded down or else towards zero.
    pub fn quotient(&mut self, number: &Number, divisor: i128, truncates: bool) -> Option<Form> {
        let (low, high) = number.range;
        let truncates = truncates && low < 0;
        let key = (number.form.clone(), divisor, truncates);
        if let Some(known) = self.quotients.get(&key) {
            return Some(known.clone());
        }
        let (range, rest) = if truncates {
            ((low / divisor, high / divisor), (1 - divisor, high.clamp(0, divisor - 1)))
        } else {
            ((low.div_euclid(divisor), high.div_euclid(divisor)), (0, divisor - 1))
        };
        let quotient = self.system.unknown(range);
        self.system.require(&number.form.add(-divisor, &quotient)?, rest);
        self.quotients.insert(key, quotient.clone());
        Some(quotient)
    }

    /// An unknown for how often `modulus` must be taken from `form` to bring it into `range`.
    fn multiple(&mut self, form: &Form, modulus: i128, range: Range) -> Option<Form> {
        let (low, high) = form.range(&self.system.boxes)?;
        let range = divided((low - range.1, high - range.0), modulus);
        let form = self.system.unknown(range);
        if range.0 < range.1 {
            let number = Number { form: form.clone(), range };
            self.targets.push(Target { purpose: Purpose::Wraps, number });
        }
        Some(form)
    }
}
