//! Tries every value of each small variable. If the conditions on it alone leave it none, that is a
//! proof.

use chaski_model::scalar::mask;

use super::Outcome;
use crate::tape::Input;
use crate::trial::Trial;

const MAX_WIDTH: u8 = 8;

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    for &input in inputs.iter().filter(|input| input.width <= MAX_WIDTH) {
        let mut own_steps = trial.steps_of_only(input);
        let last_condition = own_steps.iter().rposition(|&slot| trial.is_condition(slot));
        own_steps.truncate(last_condition.unwrap_or(0) + 1);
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
