//! The assignment that is nearest to the current one within the domains.
//!
//! It is evaluated at every node of the search. Most of a long path holds under it from the start,
//! so only the variables of a condition that fails are ever labelled.

use super::store::Store;
use crate::Assignment;
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

pub(super) struct Candidate<'a> {
    tape: &'a Tape,
    /// The current value of each of the tape's inputs.
    preferred: Vec<u128>,
    values: Vec<u128>,
    /// The latest walk in which each slot was met.
    met: Vec<u32>,
    walk: u32,
}

impl<'a> Candidate<'a> {
    pub fn new(store: &mut Store<'a>, current: &Assignment) -> Self {
        let tape = store.tape();
        let mut values = Vec::with_capacity(tape.steps.len());
        tape.evaluate(&mut values, current);
        store.spent += values.len() as u64;
        let preferred = tape.inputs.iter().map(|input| values[input.slot]).collect();
        Self { tape, preferred, met: vec![0; values.len()], values, walk: 0 }
    }

    pub fn value(&self, slot: Slot) -> u128 {
        self.values[slot]
    }

    pub fn assignment(&self) -> Assignment {
        let mut assignment = Assignment::default();
        for input in &self.tape.inputs {
            assignment.set(input.variable, input.width, self.values[input.slot]);
        }
        assignment
    }

    /// Moves into the domains, and returns the first condition that then fails.
    pub fn follow(&mut self, store: &mut Store) -> Option<Slot> {
        self.walk += 1;
        let (length, mut first) = (self.values.len(), self.values.len());
        for (input, &preferred) in self.tape.inputs.iter().zip(&self.preferred) {
            let domain = store.domain(input.slot);
            let value = domain.as_constant().or_else(|| domain.nearest(preferred));
            let value = value.unwrap_or(domain.unsigned().0);
            if value != self.values[input.slot] {
                (self.values[input.slot], self.met[input.slot]) = (value, self.walk);
                first = first.min(input.slot);
            }
        }
        store.spent += (2 * self.preferred.len() + (length - first) / 3 + 8) as u64;
        for slot in first..length {
            if self.tape.steps[slot].shape.operands().any(|at| self.met[at] == self.walk) {
                store.spent += 1;
                let value = self.tape.compute(slot, &self.values);
                if value != self.values[slot] {
                    (self.values[slot], self.met[slot]) = (value, self.walk);
                }
            }
        }
        self.tape.conditions.iter().copied().find(|&condition| self.values[condition] == 0)
    }

    /// A step at or below `slot` whose value lies outside its domain, though its operands' do not.
    pub fn culprit(&self, store: &mut Store, mut slot: Slot) -> Slot {
        while let Some(operand) =
            operands_in_use(store, slot).find(|&at| !store.domain(at).contains(self.values[at]))
        {
            store.spent += 2;
            slot = operand;
        }
        slot
    }

    /// `slot` and the steps below it on which its value still depends.
    pub fn unsettled_below(&mut self, store: &mut Store, slot: Slot) -> Vec<Slot> {
        self.walk += 1;
        let (mut found, mut next) = (vec![slot], 0);
        while let Some(&slot) = found.get(next) {
            for operand in operands_in_use(store, slot) {
                let is_settled = store.domain(operand).as_constant() == Some(self.values[operand]);
                if !is_settled && std::mem::replace(&mut self.met[operand], self.walk) != self.walk
                {
                    found.push(operand);
                }
            }
            next += 1;
        }
        store.spent += 2 * found.len() as u64;
        found
    }
}

/// The operands, less the arm that a decided choice does not pick.
fn operands_in_use(store: &Store, slot: Slot) -> impl Iterator<Item = Slot> + use<> {
    let shape = store.tape().steps[slot].shape;
    let unused = match shape {
        Shape::Ite(condition, ..) => store.truth(condition).map(|holds| if holds { 2 } else { 1 }),
        _ => None,
    };
    shape.operands().enumerate().filter(move |&(place, _)| Some(place) != unused).map(|it| it.1)
}
