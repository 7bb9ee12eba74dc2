//! The constraints of a problem, and the slots that wake each. Every step of the tape is one;
//! others relate several steps.

use super::overflow::{self, Checks};
use super::relations;
use super::store::{Outcome, Store};
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// A constraint beyond the steps of the tape. It may remove only values that no solution has.
pub(super) trait Propagator {
    /// The slots whose changes it must hear of.
    fn watched(&self) -> Vec<Slot>;

    fn propagate(&self, store: &mut Store) -> Outcome;
}

pub(super) struct Network<'a> {
    pub tape: &'a Tape,
    pub checks: Checks,
    /// Numbered on from the last slot.
    pub globals: Vec<Box<dyn Propagator>>,
    /// Where each slot's part of `watchers` starts.
    starts: Vec<u32>,
    watchers: Vec<u32>,
}

impl<'a> Network<'a> {
    pub fn new(tape: &'a Tape) -> Self {
        let checks = overflow::checks(tape);
        let globals = relations::propagators(tape);

        let mut watches = Vec::with_capacity(2 * tape.steps.len());
        for (slot, step) in tape.steps.iter().enumerate() {
            watches.extend(step.shape.operands().map(|operand| (operand, slot)));
        }
        watches.extend(checks.iter().map(|(&result, &test)| (test, result)));
        for (number, global) in (tape.steps.len()..).zip(&globals) {
            watches.extend(global.watched().into_iter().map(|slot| (slot, number)));
        }
        watches.retain(|&(slot, _)| !matches!(tape.steps[slot].shape, Shape::Constant(_)));

        let mut starts = vec![0; tape.steps.len() + 1];
        for &(slot, _) in &watches {
            starts[slot] += 1;
        }
        for slot in 1..starts.len() {
            starts[slot] += starts[slot - 1];
        }
        let mut watchers = vec![0; watches.len()];
        for (slot, watcher) in watches {
            starts[slot] -= 1;
            watchers[starts[slot] as usize] = watcher as u32;
        }
        Self { tape, checks, globals, starts, watchers }
    }

    pub fn watchers(&self, slot: Slot) -> &[u32] {
        &self.watchers[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }
}
