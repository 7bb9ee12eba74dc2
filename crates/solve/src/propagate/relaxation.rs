//! Lets the linear relaxation take turns with propagation.

use chaski_model::scalar::Operator::{Add, Mul, Sub};

use super::store::{Conflict, Outcome, Store};
use crate::relax::{Tightened, tighten};
use crate::solver::{Context, STEPS_PER_MICROSECOND};
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// The relaxation is too dear for nodes with more guesses above them than this.
const MAX_DEPTH: usize = 6;
/// What the search spends before the first call, which costs about as much.
const HEAD_START: u64 = 40_000;

pub(super) struct Relaxation {
    spent: u64,
    /// The calls in a row that gained little. Each halves its share of the work.
    idle_calls: u32,
}

impl Relaxation {
    /// `None` unless the problem has products or several sums, as differences do the rest.
    pub fn for_tape(tape: &Tape) -> Option<Self> {
        let varies = |slot: Slot| !matches!(tape.steps[slot].shape, Shape::Constant(_));
        let weight = |shape| match shape {
            Shape::Apply(Mul, _, b) => 1 + usize::from(varies(b)),
            Shape::Apply(Add | Sub, a, b) => usize::from(varies(a) && varies(b)),
            _ => 0,
        };
        let total: usize = tape.steps.iter().map(|step| weight(step.shape)).sum();
        (total >= 2).then_some(Self { spent: 0, idle_calls: 0 })
    }

    /// Tightens and propagates in turn, while that pays. `depth` counts the guesses so far.
    pub fn propagate(&mut self, context: &mut Context, store: &mut Store, depth: usize) -> Outcome {
        while !store.is_exhausted() && self.is_due(store, depth) {
            let (mark, work) = (store.mark(), context.counts.work);
            let tightened = tighten(context, store.tape(), store.domains());
            // The store's account is charged in the end, so the work moves there.
            let cost = (context.counts.work - work) * STEPS_PER_MICROSECOND;
            context.counts.work = work;
            self.spent += cost;
            store.spent += cost;

            let idle_calls = std::mem::take(&mut self.idle_calls);
            let Tightened::Bounds(bounds) = tightened else { return Err(Conflict) };
            bounds.iter().try_for_each(|(slot, values)| store.restrict(*slot, values))?;
            store.propagate()?;
            if !store.has_advanced_since(mark) {
                self.idle_calls = idle_calls + 1;
                break;
            }
        }
        Ok(())
    }

    /// What is found at the root holds for the whole search, so the root comes first.
    fn is_due(&self, store: &Store, depth: usize) -> bool {
        let share = (store.spent - self.spent).saturating_sub(HEAD_START) >> self.idle_calls.min(8);
        match depth {
            0 => self.spent < share,
            1..=MAX_DEPTH => (1..share / 2).contains(&self.spent),
            _ => false,
        }
    }
}
