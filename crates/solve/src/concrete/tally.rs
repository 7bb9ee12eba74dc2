//! Brings counters to their totals by local search. Where a loop sorts many elements into a few
//! classes, a tree search finds out only at the last element that the first was in the wrong one.

use chaski_model::scalar::Operator::{Add, And, Resize, Sub};
use chaski_model::scalar::mask;
use rustc_hash::FxHashSet;

use super::Outcome;
use super::distance::distance_of;
use crate::tape::{Input, Slot, Tape};
use crate::terms::Shape;
use crate::trial::Trial;

/// With fewer variables, or fewer conditional additions, a tree search does well.
const MIN_ELEMENTS: usize = 8;
/// How many of the constants that a variable meets are tried as its value.
const MAX_CONSTANTS: usize = 32;

/// How much of the search budget the problem deserves.
pub(super) fn shares(tape: &Tape) -> u64 {
    let shape = |slot: Slot| tape.steps[slot].shape;
    let is_sum = |slot| matches!(shape(slot), Shape::Apply(Add | Sub, ..));
    let is_choice = |slot| match shape(slot) {
        Shape::Apply(Resize, bit, _) => tape.steps[bit].width == 1,
        other => matches!(other, Shape::Ite(..)),
    };
    let counts = tape.steps.iter().filter(|step| match step.shape {
        Shape::Ite(_, a, b) => is_sum(a) || is_sum(b),
        Shape::Apply(Add | Sub, a, b) => is_choice(a) || is_choice(b),
        _ => false,
    });
    let elements = counts.count().min(tape.inputs.len());
    // A pass evaluates half the tape for each class of each element.
    if elements < MIN_ELEMENTS { 0 } else { 4 + elements.min(256) as u64 / 2 }
}

pub(super) fn search(trial: &mut Trial, _: &[Input]) -> Outcome {
    if trial.is_exhausted() {
        return Outcome::Open;
    }
    let mut elements = Vec::new();
    for &input in &trial.tape.inputs {
        if !trial.is_exhausted() {
            elements.push((input, classes(trial, input)));
        }
    }
    elements.retain(|(_, classes)| classes.len() > 1);
    let mut goals: Vec<_> = conjuncts(trial.tape).into_iter().map(|slot| (slot, 1.0)).collect();
    let (mut random, mut least) = (super::random(), cost(trial, &goals));
    while !elements.is_empty() && !trial.is_satisfied() && !trial.is_exhausted() {
        trial.condense();
        let (input, classes) = &elements[random.usize(..elements.len())];
        let (value, mark) = (classes[random.usize(..classes.len())], trial.mark());
        if value == trial.value(input.slot) {
            continue;
        }
        trial.set(*input, value);
        let reached = cost(trial, &goals);
        if reached <= least {
            least = reached;
            continue;
        }
        trial.undo(mark);
        // What keeps failing weighs ever more, until it is worth breaking something else.
        if random.u8(..4) == 0 {
            goals.iter_mut().filter(|goal| trial.value(goal.0) == 0).for_each(|goal| goal.1 += 1.0);
            least = cost(trial, &goals);
        }
    }
    Outcome::found_if(trial.is_satisfied())
}

/// One value of the variable for each way, of those found, in which its own tests can turn out.
fn classes(trial: &mut Trial, input: Input) -> Vec<u128> {
    let (own, steps) = (trial.steps_of_only(input), &trial.tape.steps);
    let operands = own.iter().flat_map(|&slot| steps[slot].shape.operands());
    let constants = operands.filter_map(|slot| match steps[slot].shape {
        Shape::Constant(bits) => Some(bits.get()),
        _ => None,
    });
    let centres = constants.take(MAX_CONSTANTS).flat_map(|bits| [bits, bits.wrapping_neg()]);
    let near = centres.flat_map(|bits| [bits, bits.wrapping_add(1), bits.wrapping_sub(1)]);
    let all = [trial.value(input.slot), 0, 1].into_iter().chain(near);
    let mut values: Vec<_> = all.map(|value| value & mask(input.width)).collect();
    let mut seen = FxHashSet::default();
    values.retain(|&value| {
        let mark = trial.mark();
        trial.preview(&own, value);
        let tests = own.iter().filter(|&&slot| steps[slot].width == 1);
        let outcomes: Vec<_> = tests.map(|&slot| trial.value(slot) == 1).collect();
        trial.undo(mark);
        seen.insert(outcomes)
    });
    values
}

/// The conditions, with each conjunction taken apart.
fn conjuncts(tape: &Tape) -> Vec<Slot> {
    let (mut pending, mut seen, mut found) =
        (tape.conditions.clone(), FxHashSet::default(), Vec::new());
    while let Some(slot) = pending.pop() {
        match tape.steps[slot].shape {
            _ if !seen.insert(slot) => {}
            Shape::Apply(And, a, b) => pending.extend([a, b]),
            _ => found.push(slot),
        }
    }
    found
}

fn cost(trial: &mut Trial, goals: &[(Slot, f64)]) -> f64 {
    trial.spent += 4 + goals.len() as u64 / 2;
    goals.iter().map(|&(slot, weight)| weight * distance_of(trial, slot, |gap| gap + 0.5)).sum()
}
