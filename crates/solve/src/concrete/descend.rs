//! Descends on branch distance, one variable at a time. Floats and products of unknowns take an SMT
//! solver seconds, yet are smooth enough to be followed downhill.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, float_to_f64, mask, signed};
use fastrand::Rng;

use super::Outcome;
use super::guess::PLAIN_FLOATS;
use crate::tape::{Input, Slot, Tape};
use crate::terms::Shape;
use crate::trial::Trial;

/// How deep into `and`, `or` and `not` a distance looks.
const MAX_LOGIC_DEPTH: u8 = 6;
/// The distance of a condition that gives no hint, which is more than any other.
const FAR: f64 = 100.0;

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

fn as_double(bits: u128, width: u8) -> u128 {
    float_to_f64(bits, width).to_bits().into()
}

/// The place of a float among all floats of its width, counted from zero.
fn rank(bits: u128, width: u8) -> i128 {
    let magnitude = (bits & mask(width) >> 1) as i128;
    if signed(bits, width) < 0 { -magnitude } else { magnitude }
}

fn float_at(rank: i128, width: u8) -> u128 {
    u128::from(rank < 0) << (width - 1) | rank.unsigned_abs().min(mask(width) >> 1)
}

fn distance(trial: &mut Trial) -> f64 {
    trial.spent += 4 + trial.tape.conditions.len() as u64 / 8;
    trial.failing_conditions().map(|slot| distance_to(trial, slot, 1, MAX_LOGIC_DEPTH)).sum()
}

/// How far a condition is from being `wanted`, on a logarithmic scale so that none drowns the rest.
fn distance_to(trial: &Trial, slot: Slot, wanted: u128, depth: u8) -> f64 {
    if trial.value(slot) == wanted {
        return 0.0;
    }
    let Shape::Apply(operator, a, b) = trial.tape.steps[slot].shape else { return FAR };
    let (x, y, width) = (trial.value(a), trial.value(b), trial.tape.steps[a].width);
    let part = |slot, wanted| distance_to(trial, slot, wanted, depth - 1);
    let signed_gap = || signed(x, width).abs_diff(signed(y, width));
    let gap = match operator {
        And | Or | Xor if depth == 0 => return FAR,
        And | Or if (operator == And) == (wanted == 1) => return part(a, wanted) + part(b, wanted),
        And | Or => return part(a, wanted).min(part(b, wanted)),
        Xor => return part(a, wanted ^ y),
        Equal | NotEqual => x.abs_diff(y).min(signed_gap()),
        UnsignedLess | UnsignedLessOrEqual => x.abs_diff(y),
        SignedLess | SignedLessOrEqual => signed_gap(),
        FloatCompare(_)
            if FloatCompare(Relations(Relations::UNORDERED)).apply(width, 1, x, y) == 1 =>
        {
            return FAR;
        }
        FloatCompare(_) => rank(as_double(x, width), 64).abs_diff(rank(as_double(y, width), 64)),
        _ => return FAR,
    };
    1.0 + (gap as f64).ln_1p()
}
