//! Conditions laid out as straight-line code, each subterm once, to be evaluated many times.

use rustc_hash::FxHashMap;

use crate::terms::Shape;
use crate::{Assignment, Term, Terms, Variable};

/// The position of a step on its tape.
pub(crate) type Slot = usize;

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub term: Term,
    pub shape: Shape<Slot>,
    pub width: u8,
}

/// A variable, and the step that reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Input {
    pub slot: Slot,
    pub variable: Variable,
    pub width: u8,
}

#[derive(Default)]
pub(crate) struct Tape {
    /// Operands come before their uses, and an earlier condition's steps before a later one's.
    pub steps: Vec<Step>,
    pub inputs: Vec<Input>,
    pub conditions: Vec<Slot>,
    /// How many steps there were before each condition.
    starts: Vec<usize>,
    slots: FxHashMap<Term, Slot>,
}

impl Tape {
    pub fn push(&mut self, terms: &Terms, condition: Term) {
        self.starts.push(self.steps.len());
        let mut pending = vec![condition];
        while let Some(&term) = pending.last() {
            let shape = terms.shape(term);
            if let Some(missing) = shape.operands().find(|term| !self.slots.contains_key(term)) {
                pending.push(missing);
                continue;
            }
            pending.pop();
            let (slot, width) = (self.steps.len(), terms.width(term));
            if *self.slots.entry(term).or_insert(slot) == slot {
                self.steps.push(Step { term, shape: shape.map(|term| self.slots[&term]), width });
                if let Shape::Variable(variable) = shape {
                    self.inputs.push(Input { slot, variable, width });
                }
            }
        }
        self.conditions.push(self.slots[&condition]);
    }

    pub fn slot(&self, term: Term) -> Option<Slot> {
        self.slots.get(&term).copied()
    }

    /// Keeps the first `count` conditions.
    pub fn truncate(&mut self, count: usize) {
        let Some(&end) = self.starts.get(count) else { return };
        for step in self.steps.drain(end..) {
            self.slots.remove(&step.term);
        }
        self.inputs.truncate(self.inputs.partition_point(|input| input.slot < end));
        self.conditions.truncate(count);
        self.starts.truncate(count);
    }

    /// What it took to add the steps from `start` on, counted in evaluated steps.
    pub fn cost_of_building(&self, start: Slot) -> u64 {
        6 * (self.steps.len() - start) as u64
    }

    /// The value of a step, given those of its operands. A variable keeps its value.
    #[inline]
    pub fn compute(&self, slot: Slot, values: &[u128]) -> u128 {
        let step = &self.steps[slot];
        step.shape.compute(step.width, |at| (values[at], self.steps[at].width), |_| values[slot])
    }

    /// Appends to `values` those of the remaining steps.
    pub fn evaluate(&self, values: &mut Vec<u128>, assignment: &Assignment) {
        for (slot, step) in self.steps.iter().enumerate().skip(values.len()) {
            values.push(match step.shape {
                Shape::Variable(variable) => assignment.get(variable, step.width),
                _ => self.compute(slot, values),
            });
        }
    }

    pub fn is_satisfied_by(&self, assignment: &Assignment) -> bool {
        let mut values = Vec::with_capacity(self.steps.len());
        self.evaluate(&mut values, assignment);
        self.conditions.iter().all(|&condition| values[condition] == 1)
    }

    /// The tape's variables, with their values in `changes` or else in `base`.
    pub fn overlay(&self, base: &Assignment, changes: &Assignment) -> Assignment {
        let mut merged = Assignment::default();
        for &Input { variable, width, .. } in &self.inputs {
            let value = changes.lookup(variable, width);
            merged.set(variable, width, value.unwrap_or_else(|| base.get(variable, width)));
        }
        merged
    }
}
