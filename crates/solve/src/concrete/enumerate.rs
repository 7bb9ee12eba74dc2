//! Tries every value of each small variable. If the conditions on it alone leave it none, that is a
//! proof.

use chaski_model::scalar::mask;

use super::Outcome;
use crate::tape::{Input, Slot};
use crate::terms::Shape;
use crate::trial::Trial;

const MAX_WIDTH: u8 = 8;

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    for &input in inputs.iter().filter(|input| input.width <= MAX_WIDTH) {
        let own_steps = steps_of_only(trial, input);
        let mut has_a_value = false;
        for value in 0..=mask(input.width) {
            if trial.is_exhausted() {
                return Outcome::Open;
            }
            let possible = trial.passes(&own_steps, value);
            trial.undo(0);
            has_a_value |= possible;
            if possible && trial.try_value(input, value) {
                return Outcome::Found;
            }
        }
        if !has_a_value {
            return Outcome::Refuted;
        }
    }
    Outcome::Open
}

/// The steps that depend on `input` and on no other variable, up to the last such condition.
fn steps_of_only(trial: &mut Trial, input: Input) -> Vec<Slot> {
    let cone = trial.cone(input);
    trial.spent += cone.len() as u64;
    let shape = |slot: Slot| trial.tape.steps[slot].shape;
    let mut own = Vec::new();
    for &slot in cone.iter() {
        let is_known =
            |at| matches!(shape(at), Shape::Constant(_)) || own.binary_search(&at).is_ok();
        if shape(slot).operands().all(is_known) {
            own.push(slot);
        }
    }
    own.truncate(own.iter().rposition(|&slot| trial.is_condition(slot)).unwrap_or(0) + 1);
    own
}
