//! Tries on each variable the values that conditions tend to turn on.

use chaski_model::scalar::{float_from_f64, mask};

use super::Outcome;
use crate::tape::{Input, Tape};
use crate::terms::Shape;
use crate::trial::Trial;

/// How many of the problem's constants are tried, starting with the goal's.
const MAX_CONSTANTS: usize = 24;

pub(super) const PLAIN_FLOATS: [f64; 10] = [0.0, 1.0, -1.0, 0.5, -0.5, 2.0, 1e3, -1e3, 1e-3, 1e9];

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    for &input in inputs {
        if trial.is_exhausted() {
            break;
        }
        let mut values = if trial.is_float(input) { floats(input.width) } else { Vec::new() };
        values.extend(integers(trial.tape, input.width, trial.value(input.slot)));
        if values.into_iter().any(|value| trial.try_value(input, value & mask(input.width))) {
            return Outcome::Found;
        }
    }
    Outcome::Open
}

fn integers(tape: &Tape, width: u8, current: u128) -> impl Iterator<Item = u128> {
    let constants = tape.steps.iter().filter_map(|step| match step.shape {
        Shape::Constant(bits) => Some(bits.get()),
        _ => None,
    });
    let centres = [current].into_iter().chain(constants.take(MAX_CONSTANTS));
    let limits = [0, 1 << (width - 1)];
    let around = |centre: u128| [centre, centre.wrapping_add(1), centre.wrapping_sub(1)];
    (0..=16).chain(centres.chain(limits).flat_map(around)).chain((5..width).map(|bit| 1 << bit))
}

fn floats(width: u8) -> Vec<u128> {
    let large = [1e19, f32::MAX.into(), f64::MAX, f64::INFINITY];
    let small = [0.0, f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE];
    let extremes = large.into_iter().chain(small).flat_map(|value| [value, -value]);
    let all = PLAIN_FLOATS.into_iter().chain(extremes).chain([f64::NAN]);
    all.map(|value| float_from_f64(value, width)).collect()
}
