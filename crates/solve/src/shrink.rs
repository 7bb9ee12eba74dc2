//! Makes a model change few variables, and those to small values: they become lengths, loop counts
//! and the numbers in a test that someone reads.

use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};

use crate::solver::{Context, Problem, Solver};
use crate::tape::Input;
use crate::trial::Trial;
use crate::{Answer, Assignment};

/// One variable's move can make room for another's, as in `x < y`.
const MAX_PASSES: usize = 4;
/// Magnitudes below this are tried one by one. Above it, bisection may miss the least.
const SMALL: u128 = 8;

pub(crate) struct Shrink<Next>(pub Next);

impl<Next: Solver> Solver for Shrink<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let answer = self.0.solve(context, problem);
        let Answer::Sat(model) = answer else { return answer };
        let tape = problem.tape(context);
        let mut trial = Trial::new(tape, &tape.overlay(problem.current, &model));
        trial.allow(100_000 + 400 * tape.steps.len() as u64);
        shrink(&mut trial, problem.current);
        context.charge(trial.spent);
        Answer::Sat(trial.assignment())
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

fn shrink(trial: &mut Trial, current: &Assignment) {
    let mut changed = trial.tape.inputs.clone();
    for pass in 0..MAX_PASSES {
        changed.retain(|&input| {
            let before = current.get(input.variable, input.width);
            trial.value(input.slot) != before
                && (trial.is_exhausted() || !trial.try_value(input, before))
        });
        if pass == 0 {
            cut_high_bits(trial, &changed);
        }
        let mut moved = false;
        for &input in &changed {
            if trial.is_exhausted() {
                return;
            }
            let before = trial.value(input.slot);
            if trial.is_float(input) {
                round_float(trial, input);
            } else {
                approach_zero(trial, input);
            }
            moved |= trial.value(input.slot) != before;
            trial.keep();
        }
        if !moved || changed.len() == 1 {
            return;
        }
    }
}

/// Cuts all variables to their low bits at once. That keeps `x == y` and `x + y == 10` true,
/// where no variable can move alone.
fn cut_high_bits(trial: &mut Trial, changed: &[Input]) {
    let mut integers = changed.to_vec();
    integers.retain(|&input| input.width > 8 && !trial.is_exhausted() && !trial.is_float(input));
    if integers.len() < 2 {
        return;
    }
    for (bits, keep_sign) in [2, 4, 6, 8, 12, 16].into_iter().flat_map(|n| [(n, false), (n, true)])
    {
        let mark = trial.mark();
        for &input in &integers {
            let low = trial.value(input.slot) & mask(bits);
            let value = if keep_sign { signed(low, bits) as u128 } else { low };
            if !trial.is_exhausted() {
                trial.set(input, value & mask(input.width));
            }
        }
        if trial.is_satisfied() {
            return;
        }
        trial.undo(mark);
    }
}

/// Prefers positive values, as the variable may be unsigned.
fn approach_zero(trial: &mut Trial, input: Input) {
    let all = mask(input.width);
    let start = trial.value(input.slot);
    if (0..start.min(SMALL)).any(|value| trial.try_value(input, value)) || start <= SMALL {
        return;
    }
    let positive = least_magnitude(trial, input, start, |magnitude| magnitude);
    let negate = |magnitude: u128| magnitude.wrapping_neg() & all;
    if positive > all >> 1 {
        least_magnitude(trial, input, negate(positive), negate);
    } else if positive > u16::MAX.into() {
        (1..SMALL).any(|magnitude| trial.try_value(input, negate(magnitude)));
    }
}

/// Moves the variable to the least magnitude found that fits, given one that does.
fn least_magnitude(
    trial: &mut Trial,
    input: Input,
    mut fitting: u128,
    value_of: impl Fn(u128) -> u128,
) -> u128 {
    let mut fits = |magnitude| !trial.is_exhausted() && trial.try_value(input, value_of(magnitude));
    // The low bits alone often fit where bisection is blind, as under a mask.
    let (start, mut failing) = (fitting, 0);
    let shorter = (1..input.width).flat_map(|bits| [start & mask(bits), 1 << bits]);
    for candidate in shorter.take_while(|&candidate| candidate < start) {
        if candidate > failing {
            if fits(candidate) {
                fitting = candidate;
                break;
            }
            failing = candidate;
        }
    }
    while fitting - failing > 1 {
        let middle = failing + (fitting - failing) / 2;
        if fits(middle) {
            fitting = middle;
        } else {
            failing = middle;
        }
    }
    fitting
}

/// Moves a float to a plain value, or else to a near one with few decimal digits.
fn round_float(trial: &mut Trial, input: Input) {
    let value = float_to_f64(trial.value(input.slot), input.width);
    let decades = (1..10).map(|exponent| f64::from(10_i32.pow(exponent)).copysign(value));
    let whole = [value.trunc(), value.trunc() + value.signum(), value.trunc() - value.signum()];
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5]
        .into_iter()
        .chain(decades.filter(|decade| decade.abs() < value.abs()))
        .chain(whole.into_iter().filter(|whole| whole.abs() < 1e9))
        .chain(rounded)
        .any(|candidate| trial.try_value(input, float_from_f64(candidate, input.width)));
}
