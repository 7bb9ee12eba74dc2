//! Gives each integer step of a tape a form, and the linear constraints that its domain allows.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::mask;
use rustc_hash::{FxHashMap, FxHashSet};

use super::form::Form;
use super::reading::{Number, Reading, preferences};
use super::system::System;
use super::{Purpose, Target};
use crate::domain::Values;
use crate::tape::{Slot, Step};
use crate::terms::Shape;

/// The steps that follow are left out. The goal's come first.
const MAX_STEPS: usize = 2000;
const MAX_ROWS: usize = 120;
/// A longer sum becomes an unknown of its own.
const MAX_TERMS: usize = 80;
/// Wider steps have no form.
const MAX_WIDTH: u8 = 64;

pub(super) struct Translation<'a> {
    pub steps: &'a [Step],
    pub domains: &'a [Values],
    pub preferences: Vec<Reading>,
    pub system: System,
    pub targets: Vec<Target>,
    pub forms: Vec<Option<Form>>,
    pub readings: FxHashMap<(Form, u8, Reading), Form>,
    pub quotients: FxHashMap<(Form, i128, bool), Form>,
    pub products: FxHashMap<(Form, Form), Form>,
    /// The overflow predicates that are known to be false.
    safe: FxHashSet<(Operator, Slot, Slot)>,
}

/// Each overflow predicate, with its operation and the reading of its operands.
const OVERFLOWS: [(Operator, Operator, Reading); 5] = [
    (SignedAddOverflows, Add, Reading::Signed),
    (SignedSubOverflows, Sub, Reading::Signed),
    (SignedMulOverflows, Mul, Reading::Signed),
    (UnsignedAddOverflows, Add, Reading::Unsigned),
    (UnsignedMulOverflows, Mul, Reading::Unsigned),
];

/// A system that has a solution for every assignment that keeps all steps in their domains.
pub(super) fn translate(steps: &[Step], domains: &[Values]) -> (System, Vec<Target>) {
    let steps = &steps[..steps.len().min(domains.len()).min(MAX_STEPS)];
    let safe = steps.iter().zip(domains).filter_map(|(step, values)| match step.shape {
        Shape::Apply(test, a, b) if OVERFLOWS.iter().any(|it| it.0 == test) => {
            (values.as_constant() == Some(0)).then_some((test, a, b))
        }
        _ => None,
    });
    let mut translation = Translation {
        steps,
        domains,
        preferences: preferences(steps),
        system: System::default(),
        targets: Vec::new(),
        forms: Vec::with_capacity(steps.len()),
        readings: FxHashMap::default(),
        quotients: FxHashMap::default(),
        products: FxHashMap::default(),
        safe: safe.collect(),
    };
    for slot in 0..steps.len() {
        if translation.system.is_refuted || translation.system.rows.len() >= MAX_ROWS {
            break;
        }
        translation.system.work += 2;
        translation.add(slot);
    }
    (translation.system, translation.targets)
}

impl Translation<'_> {
    fn add(&mut self, slot: Slot) {
        let (Step { shape, width, .. }, values) = (self.steps[slot], &self.domains[slot]);
        if width > MAX_WIDTH {
            return self.forms.push(None);
        }
        let reading = self.natural(&[slot]);
        let defined = self.define(slot).filter(|form| form.terms.len() <= MAX_TERMS);
        let form = defined.unwrap_or_else(|| self.unknown(slot));
        self.forms.push(Some(form.wrapped(width)));
        if values.as_constant().is_some() {
            // Reading the slot ties its definition to its value.
            self.read(slot, reading);
            self.forms[slot] = Some(Form::constant(reading.range(values).0).wrapped(width));
        } else if (width == 1 || matches!(shape, Shape::Variable(_)))
            && let Some(number) = self.read(slot, reading)
        {
            self.targets.push(Target { purpose: Purpose::Choice(slot), number });
        }
    }

    /// The slot's value, of which only the bounds are known so far.
    pub fn unknown(&mut self, slot: Slot) -> Form {
        self.system.unknown(self.natural(&[slot]).range(&self.domains[slot]))
    }

    fn define(&mut self, slot: Slot) -> Option<Form> {
        let shape = self.steps[slot].shape;
        if shape.operands().any(|operand| self.forms[operand].is_none()) {
            return None;
        }
        match shape {
            Shape::Constant(bits) => Some(Form::constant(bits.get() as i128)),
            Shape::Variable(_) => None,
            Shape::Apply(operator, a, b) => self.operation(slot, operator, a, b),
            Shape::Ite(condition, a, b) => self.choice(slot, condition, a, b),
            Shape::Extract(whole, 0) => self.forms[whole].clone(),
            Shape::Extract(whole, low) => {
                let whole = self.read(whole, self.natural(&[whole]))?;
                self.quotient(&whole, 1 << low, false)
            }
            Shape::Concat(high, low) => {
                let shift = 1 << self.steps[low].width;
                self.read(low, Reading::Unsigned)?.form.add(shift, self.forms[high].as_ref()?)
            }
        }
    }

    fn operation(&mut self, slot: Slot, operator: Operator, a: Slot, b: Slot) -> Option<Form> {
        match operator {
            Add | Sub | Mul => self.arithmetic(operator, a, b),
            Resize => Some(self.read(a, Reading::Unsigned)?.form),
            SignExtend => Some(self.read(a, Reading::Signed)?.form),
            UnsignedDiv | UnsignedRem | SignedDiv | SignedRem => {
                self.division(slot, operator, a, b)
            }
            And | Or | Xor => self.logic(operator, a, b),
            Equal | NotEqual => self.equality(slot, operator == Equal, a, b),
            UnsignedLess => self.order(slot, Reading::Unsigned, a, b, 1),
            UnsignedLessOrEqual => self.order(slot, Reading::Unsigned, a, b, 0),
            SignedLess => self.order(slot, Reading::Signed, a, b, 1),
            SignedLessOrEqual => self.order(slot, Reading::Signed, a, b, 0),
            _ => {
                let &(_, operation, reading) = OVERFLOWS.iter().find(|it| it.0 == operator)?;
                if self.safe.contains(&(operator, a, b)) {
                    self.without_overflow(operation, reading, a, b);
                }
                None
            }
        }
    }

    fn arithmetic(&mut self, operator: Operator, a: Slot, b: Slot) -> Option<Form> {
        for (test, _, reading) in OVERFLOWS.into_iter().filter(|it| it.1 == operator) {
            if (self.safe.contains(&(test, a, b))
                || (operator != Sub && self.safe.contains(&(test, b, a))))
                && let Some(form) = self.without_overflow(operator, reading, a, b)
            {
                return Some(form);
            }
        }
        self.linear(operator, a, b).or_else(|| {
            let reading = self.natural(&[a, b]);
            let (x, y) = (self.read(a, reading)?, self.read(b, reading)?);
            // Nothing can be learnt from a product that may wrap many times.
            let (low, high) = x.product_range(&y)?;
            ((high - low) >> self.steps[a].width < 4).then_some(())?;
            self.product_of_slots((a, x), (b, y))
        })
    }

    fn linear(&self, operator: Operator, a: Slot, b: Slot) -> Option<Form> {
        let (a, b) = (self.forms[a].as_ref()?, self.forms[b].as_ref()?);
        match operator {
            Add => a.add(1, b),
            Sub => a.add(-1, b),
            _ => b.as_constant().map_or_else(|| b.scaled(a.as_constant()?), |k| a.scaled(k)),
        }
    }

    /// The form of an operation whose exact result is known to fit.
    fn without_overflow(
        &mut self,
        op: Operator,
        reading: Reading,
        a: Slot,
        b: Slot,
    ) -> Option<Form> {
        let (x, y) = (self.read(a, reading)?, self.read(b, reading)?);
        let exact = match op {
            Add => x.form.add(1, &y.form)?,
            Sub => x.form.add(-1, &y.form)?,
            _ => self.product_of_slots((a, x), (b, y))?,
        };
        let form = self.linear(op, a, b).unwrap_or_else(|| exact.clone());
        self.equate(form.clone(), self.steps[a].width, reading, exact)?;
        Some(form)
    }

    fn product_of_slots(&mut self, a: (Slot, Number), b: (Slot, Number)) -> Option<Form> {
        let product = self.product(&a.1, &b.1)?;
        if a.1.form.as_constant().or(b.1.form.as_constant()).is_none() {
            let targets =
                [a, b].map(|(slot, number)| Target { purpose: Purpose::Factor(slot), number });
            self.targets.extend(targets);
        }
        Some(product)
    }

    fn division(&mut self, slot: Slot, operator: Operator, a: Slot, b: Slot) -> Option<Form> {
        let is_signed = matches!(operator, SignedDiv | SignedRem);
        let is_remainder = matches!(operator, SignedRem | UnsignedRem);
        let reading = if is_signed { Reading::Signed } else { Reading::Unsigned };
        let (dividend, divisor) = (self.read(a, reading)?, self.read(b, reading)?);
        let (least, most) = divisor.range;
        if least == most && least != 0 {
            let quotient = self.quotient(&dividend, least.abs(), is_signed)?;
            return match is_remainder {
                true => dividend.form.add(-least.abs(), &quotient),
                false => quotient.scaled(least.signum()),
            };
        }
        (least > 0 && dividend.range.0 >= 0).then_some(())?;
        let result = self.system.unknown(reading.range(&self.domains[slot]));
        self.system.require_nonnegative(&dividend.form.add(-1, &result)?);
        if is_remainder {
            self.system.require(&divisor.form.add(-1, &result)?, (1, i128::MAX));
        }
        Some(result)
    }

    /// `a | b` is `a + b - (a & b)`, and `a ^ b` takes the common bits away twice.
    fn logic(&mut self, operator: Operator, a: Slot, b: Slot) -> Option<Form> {
        let width = self.steps[a].width;
        if operator == Xor && self.domains[b].as_constant() == Some(mask(width)) {
            let all = if width == 1 { 1 } else { -1 };
            return Form::constant(all).add(-1, self.forms[a].as_ref()?);
        }
        let zeros = self.domains[a].known_bits().0 | self.domains[b].known_bits().0;
        if operator != And && zeros & mask(width) == mask(width) {
            return self.linear(Add, a, b);
        }
        (width == 1).then_some(())?;
        let (x, y) = (self.read(a, Reading::Unsigned)?, self.read(b, Reading::Unsigned)?);
        let both = self.product(&x, &y)?;
        match operator {
            And => Some(both),
            _ => x.form.add(1, &y.form)?.add(if operator == Or { -1 } else { -2 }, &both),
        }
    }
}
