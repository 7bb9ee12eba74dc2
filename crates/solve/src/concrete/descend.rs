//! Descends on branch distance, one variable at a time. Floats and products of unknowns take an SMT
//! solver seconds, yet are smooth enough to be followed downhill.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{float_from_f64, mask};
use fastrand::Rng;

use super::Outcome;
use super::distance::{as_double, distance_of, rank};
use super::guess::PLAIN_FLOATS;
use crate::tape::{Input, Slot, Tape};
use crate::terms::Shape;
use crate::trial::Trial;

/// How much of the search budget the problem deserves.
pub(super) fn shares(tape: &Tape) -> u64 {
    let varies = |slot: Slot| !matches!(tape.steps[slot].shape, Shape::Constant(_));
    let shares = |shape| match shape {
        Shape::Apply(operator, ..) if Operator::is_float(operator) => 40,
        Shape::Apply(Mul, _, b) if varies(b) => 8,
        Shape::Apply(UnsignedDiv | SignedDiv | UnsignedRem | SignedRem, ..) => 4,
        _ => 0,
    };
    tape.steps.iter().map(|step| shares(step.shape)).max().unwrap_or(0)
}

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    let mut random = super::random();
    let others = trial.tape.inputs.iter().filter(|input| !inputs.contains(input));
    let mut axes = Vec::new();
    for &input in inputs.iter().chain(others) {
        if !trial.is_exhausted() {
            axes.push(Axis { input, is_float: trial.is_float(input) });
        }
    }
    while !trial.is_satisfied() && !trial.is_exhausted() {
        trial.condense();
        let before = distance(trial);
        let after = axes.iter().fold(before, |best, axis| axis.descend(trial, best));
        // Slow progress is a narrow valley, which another start may avoid.
        if !trial.is_satisfied() && after > before - 0.01 {
            for axis in &axes {
                if random.bool() && !trial.is_exhausted() {
                    trial.set(axis.input, axis.random_value(&mut random));
                }
            }
        }
    }
    Outcome::found_if(trial.is_satisfied())
}

/// A variable, with its values numbered in their order.
struct Axis {
    input: Input,
    is_float: bool,
}

impl Axis {
    /// Takes ever smaller steps that come closer than `best`, and returns the distance reached.
    fn descend(&self, trial: &mut Trial, mut best: f64) -> f64 {
        for exponent in (0..self.input.width.min(64)).rev() {
            for step in [1 << exponent, -1 << exponent] {
                if trial.is_satisfied() || trial.is_exhausted() {
                    return best;
                }
                let mark = trial.mark();
                trial.set(self.input, self.moved(trial.value(self.input.slot), step));
                let reached = distance(trial);
                if reached < best {
                    best = reached;
                    break;
                }
                trial.undo(mark);
            }
        }
        best
    }

    fn moved(&self, bits: u128, step: i128) -> u128 {
        let width = self.input.width;
        match (self.is_float, width) {
            (false, _) => bits.wrapping_add_signed(step) & mask(width),
            (true, ..=64) => float_at(rank(bits, width) + step, width),
            (true, _) => {
                let moved = float_at(rank(as_double(bits, width), 64) + step, 64);
                FloatConvert.apply(64, width, moved, moved)
            }
        }
    }

    fn random_value(&self, random: &mut Rng) -> u128 {
        if self.is_float {
            let scale = PLAIN_FLOATS[random.usize(1..PLAIN_FLOATS.len())];
            return float_from_f64(scale * (1.0 + 3.0 * random.f64()), self.input.width);
        }
        let bound = 1 << random.u8(1..=16);
        random.i128(-bound / 4..bound) as u128 & mask(self.input.width)
    }
}

fn float_at(rank: i128, width: u8) -> u128 {
    u128::from(rank < 0) << (width - 1) | rank.unsigned_abs().min(mask(width) >> 1)
}

fn distance(trial: &mut Trial) -> f64 {
    trial.spent += 4 + trial.tape.conditions.len() as u64 / 8;
    trial.failing_conditions().map(|slot| distance_of(trial, slot, logarithmic)).sum()
}

/// On this scale no condition drowns the rest.
fn logarithmic(gap: f64) -> f64 {
    1.0 + gap.ln_1p()
}
