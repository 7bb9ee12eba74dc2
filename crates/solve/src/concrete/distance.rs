//! Branch distance: how far a condition is from holding.

use chaski_model::scalar::Operator::*;
use chaski_model::scalar::{Relations, float_to_f64, mask, signed};

use crate::tape::Slot;
use crate::terms::Shape;
use crate::trial::Trial;

/// How deep into `and`, `or` and `not` a distance looks.
const MAX_LOGIC_DEPTH: u8 = 6;
/// The distance of a condition that gives no hint, which is more than any logarithm.
const FAR: f64 = 100.0;

/// Makes a positive distance of the gap between the operands of a comparison that fails.
type Scale = fn(f64) -> f64;

pub(super) fn distance_of(trial: &Trial, condition: Slot, scale: Scale) -> f64 {
    distance_to(trial, condition, 1, scale, MAX_LOGIC_DEPTH)
}

fn distance_to(trial: &Trial, slot: Slot, wanted: u128, scale: Scale, depth: u8) -> f64 {
    if trial.value(slot) == wanted {
        return 0.0;
    }
    let Shape::Apply(operator, a, b) = trial.tape.steps[slot].shape else { return FAR };
    let (x, y, width) = (trial.value(a), trial.value(b), trial.tape.steps[a].width);
    let part = |slot, wanted| distance_to(trial, slot, wanted, scale, depth - 1);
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
    scale(gap as f64)
}

pub(super) fn as_double(bits: u128, width: u8) -> u128 {
    float_to_f64(bits, width).to_bits().into()
}

/// The place of a float among all floats of its width, counted from zero.
pub(super) fn rank(bits: u128, width: u8) -> i128 {
    let magnitude = (bits & mask(width) >> 1) as i128;
    if signed(bits, width) < 0 { -magnitude } else { magnitude }
}
