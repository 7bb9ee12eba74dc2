//! Dynamic linear relaxation, as in Gotlieb's Euclide. Propagation looks at one operation at a time;
//! a linear program, drawn up from the current domains, sees them all together.
//!
//! The LP is solved in floating point, but only as a guide: each bound and each refutation is
//! derived in exact arithmetic, by [`system`] or by [`certificate`].

mod certificate;
mod envelopes;
mod form;
mod reading;
mod simplex;
mod system;
#[cfg(test)]
mod tests;
mod translate;

use std::sync::atomic::Ordering;

use crate::domain::Values;
use crate::solver::Context;
use crate::tape::{Slot, Tape};
use form::{Form, Range, overlap};
use reading::Number;
use simplex::{Outcome, Program};
use system::System;

/// What one call may spend, in microseconds of [`Counts::work`](crate::Counts::work).
const BUDGET: u64 = 8000;
/// What it may spend on the bounds of inputs and conditions, which seldom lead to a refutation.
const BUDGET_FOR_CHOICES: u64 = 600;
/// Costs in the steps of [`Context::charge`].
const STEPS_PER_TERM: u64 = 6;
const STEPS_PER_MICROSECOND: u64 = 64;

pub(crate) enum Tightened {
    Refuted,
    /// The slots whose domains shrank, and what is left of each.
    Bounds(Vec<(Slot, Values)>),
}

/// A number whose bounds are worth an LP each.
struct Target {
    purpose: Purpose,
    number: Number,
}

/// In order of urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    /// How often a value wraps around. It relaxes badly until it is fixed.
    Wraps,
    /// The difference of two values that are not equal.
    Nonzero,
    /// Its bounds shape the envelope of a product.
    Factor(Slot),
    /// An input or an open condition.
    Choice(Slot),
}

/// Narrows `domains`, which has one entry for each slot. Every assignment that keeps all the steps
/// within their domains also keeps them within the result.
pub(crate) fn tighten(context: &mut Context, tape: &Tape, domains: &[Values]) -> Tightened {
    let mut round = Round { start: context.counts.work, context, points: Vec::new() };
    let mut narrowed = domains.to_vec();
    loop {
        match round.run(tape, &mut narrowed) {
            None => return Tightened::Refuted,
            Some(true) if round.may_spend(BUDGET) => {}
            Some(_) => break,
        }
    }
    let changed = narrowed.into_iter().enumerate().filter(|(slot, new)| *new != domains[*slot]);
    Tightened::Bounds(changed.collect())
}

/// Draws up a relaxation and tightens its targets. Its methods give `None` for a refutation.
struct Round<'a, 'b> {
    context: &'a mut Context<'b>,
    start: u64,
    /// The LP's solutions so far. A bound that one of them reaches cannot be improved.
    points: Vec<Vec<f64>>,
}

impl Round<'_, '_> {
    fn may_spend(&self, budget: u64) -> bool {
        self.context.counts.work - self.start < budget
            && !self.context.cancel.load(Ordering::Relaxed)
    }

    /// Whether a factor shrank so much that new envelopes are worth another round.
    fn run(&mut self, tape: &Tape, domains: &mut [Values]) -> Option<bool> {
        let (mut system, mut targets) = translate::translate(&tape.steps, domains);
        self.context.charge(STEPS_PER_MICROSECOND);
        targets.sort_by_key(|target| target.purpose);
        let before: Vec<_> = targets.iter().map(|target| target.number.range).collect();
        self.points.clear();
        self.tighten_all(&mut system, &mut targets)?;

        let mut is_worth_more = false;
        for (mut target, before) in targets.into_iter().zip(before) {
            let (Purpose::Factor(slot) | Purpose::Choice(slot)) = target.purpose else { continue };
            target.update(&mut system)?;
            let ((low, high), old) = (target.number.range, domains[slot]);
            domains[slot] = old.meet(&Values::from_integers(low, high, old.width()))?;
            is_worth_more |= target.purpose == Purpose::Factor(slot)
                && domains[slot] != old
                && changes_envelope(before, (low, high));
        }
        Some(is_worth_more)
    }

    fn tighten_all(&mut self, system: &mut System, targets: &mut [Target]) -> Option<()> {
        self.settle(system)?;
        for target in targets.iter_mut() {
            target.update(system)?;
        }
        self.settle(system)?;
        let mut is_usable =
            system.has_cycle() && self.raise(system, &Form::default(), 0)?.is_some();
        for target in targets {
            let is_choice = matches!(target.purpose, Purpose::Choice(_));
            for sign in [1, -1] {
                if !is_usable
                    || !self.may_spend(if is_choice { BUDGET_FOR_CHOICES } else { BUDGET })
                {
                    return Some(());
                }
                is_usable = self.tighten_side(system, target, sign)?;
            }
        }
        Some(())
    }

    /// Raises the least value of the target times `sign`. Tells whether the LP still works.
    fn tighten_side(
        &mut self,
        system: &mut System,
        target: &mut Target,
        sign: i128,
    ) -> Option<bool> {
        target.update(system)?;
        let Number { form, range: (low, high) } = &mut target.number;
        let known = if sign > 0 { *low } else { -*high };
        let objective = system.resolved(form).and_then(|form| form.scaled(sign));
        let Some(objective) = objective.filter(|_| low < high) else { return Some(true) };
        if self.points.iter().any(|point| objective.estimate(point) <= known as f64) {
            return Some(true);
        }
        let Some(bound) = self.raise(system, &objective, known)? else { return Some(false) };
        if bound > known {
            if sign > 0 {
                *low = bound
            } else {
                *high = -bound
            }
            system.require(&objective, (bound, i128::MAX));
            target.update(system)?;
            self.settle(system)?;
            if matches!(target.purpose, Purpose::Wraps | Purpose::Nonzero) {
                // That cut off much of the relaxation, and perhaps all.
                self.points.clear();
                return Some(self.raise(system, &Form::default(), 0)?.is_some());
            }
        }
        Some(true)
    }

    /// A lower bound that is no worse than `known`, unless the LP fails.
    fn raise(&mut self, system: &System, objective: &Form, known: i128) -> Option<Option<i128>> {
        let mut program = Program::new(system);
        let outcome = program.minimise(objective, known);
        self.context.charge(STEPS_PER_MICROSECOND * program.work);
        match outcome {
            Outcome::Refuted => None,
            Outcome::Least(bound, point) => {
                self.points.push(point);
                Some(Some(bound.unwrap_or(known)))
            }
            Outcome::Unbounded => Some(Some(known)),
            Outcome::Failed => Some(None),
        }
    }

    fn settle(&mut self, system: &mut System) -> Option<()> {
        system.settle();
        self.context.charge(STEPS_PER_TERM * std::mem::take(&mut system.work));
        (!system.is_refuted).then_some(())
    }
}

/// An envelope depends on the span of each factor, and its slopes are the bounds themselves.
fn changes_envelope(old: Range, new: Range) -> bool {
    let has_moved = |from: i128, to: i128| 3 * (to - from).abs() > from.abs();
    8 * (new.1 - new.0) <= 7 * (old.1 - old.0) || has_moved(old.0, new.0) || has_moved(old.1, new.1)
}

impl Target {
    /// Takes over what the system knows of the number. `None` if no value is left.
    fn update(&mut self, system: &mut System) -> Option<()> {
        let Number { form, range } = &mut self.number;
        *range = system.range(form).map_or(*range, |known| overlap(*range, known));
        if self.purpose == Purpose::Nonzero && (range.0 == 0 || range.1 == 0) {
            *range = (range.0 + i128::from(range.0 == 0), range.1 - i128::from(range.1 == 0));
            system.require(form, *range);
        }
        (range.0 <= range.1 && !system.is_refuted).then_some(())
    }
}
