//! Refutes conditions that only compare a variable with constants. Their truth changes only at
//! those constants, so a few values stand for all, however wide the variable is.

use std::collections::BTreeSet;

use chaski_model::scalar::Operator::*;
use chaski_model::scalar::{float_from_f64, mask};

use super::Outcome;
use crate::tape::{Input, Slot};
use crate::terms::Shape;
use crate::trial::Trial;

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    let is_refuted =
        inputs.iter().any(|&input| !trial.is_exhausted() && has_no_value(trial, input));
    if is_refuted { Outcome::Refuted } else { Outcome::Open }
}

fn has_no_value(trial: &mut Trial, input: Input) -> bool {
    let (steps, thresholds) = stepwise_part(trial, input);
    // Each stretch of bit patterns on which the steps are constant starts at a threshold or just after.
    let starts = thresholds.into_iter().flat_map(|at| [at, at.wrapping_add(1) & mask(input.width)]);
    starts.into_iter().all(|value| {
        let may_fit = trial.is_exhausted() || trial.passes(&steps, value);
        trial.undo(0);
        !may_fit
    })
}

/// The steps that see `input` only through comparisons with constants, and the values at which they
/// can change.
fn stepwise_part(trial: &mut Trial, input: Input) -> (Vec<Slot>, BTreeSet<u128>) {
    let cone = trial.cone(input);
    trial.spent += cone.len() as u64;
    let shape = |slot: Slot| trial.tape.steps[slot].shape;
    let constant = |slot| matches!(shape(slot), Shape::Constant(_)).then(|| trial.value(slot));
    let sign = 1 << (input.width - 1);
    let mut thresholds = BTreeSet::from([0, sign]);
    // The variable and its extensions, which keep its order on either side of `sign`.
    let mut copies = vec![input.slot];
    let mut stepwise = Vec::new();
    for &slot in &cone[1..] {
        let is_copy = |at| copies.contains(&at);
        let limit =
            |a, b| constant(b).filter(|_| is_copy(a)).or(constant(a).filter(|_| is_copy(b)));
        let is_stepwise = |at| constant(at).is_some() || stepwise.binary_search(&at).is_ok();
        match shape(slot) {
            Shape::Apply(Resize | SignExtend, a, _) if a == input.slot => copies.push(slot),
            Shape::Apply(
                Equal | NotEqual | UnsignedLess | UnsignedLessOrEqual | SignedLess
                | SignedLessOrEqual,
                a,
                b,
            ) if limit(a, b).is_some() => {
                thresholds.extend(limit(a, b).map(|limit| limit & mask(input.width)));
                stepwise.push(slot);
            }
            // Wider floats have several bit patterns for one number.
            Shape::Apply(FloatCompare(_), a, b)
                if matches!(input.width, 32 | 64)
                    && [a, b].iter().all(|&at| at == input.slot || constant(at).is_some()) =>
            {
                let infinity = float_from_f64(f64::INFINITY, input.width);
                thresholds.extend(limit(a, b).into_iter().chain([infinity, infinity | sign]));
                stepwise.push(slot);
            }
            other if other.operands().all(is_stepwise) => stepwise.push(slot),
            _ => {}
        }
    }
    copies.extend(stepwise);
    copies.sort_unstable();
    (copies, thresholds)
}
