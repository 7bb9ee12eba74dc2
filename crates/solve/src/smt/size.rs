//! Estimates the circuit that a problem becomes. z3's step limit hardly counts the building of it,
//! which can take minutes, so a problem that is too large for its effort is not sent at all.

use chaski_model::scalar::Operator::*;

use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// The size in gates, of which an adder has one for each bit.
pub(super) fn gates(tape: &Tape) -> u64 {
    (0..tape.steps.len()).map(|slot| 1 + gates_of(tape, slot)).sum()
}

fn gates_of(tape: &Tape, slot: Slot) -> u64 {
    let (operator, a, b) = match tape.steps[slot].shape {
        Shape::Apply(operator, a, b) => (operator, tape.steps[a], tape.steps[b]),
        Shape::Ite(..) => return u64::from(tape.steps[slot].width) / 8,
        _ => return 0,
    };
    let bits = u64::from(a.width);
    match (operator, b.shape) {
        (Resize | SignExtend | SwapBytes | ReverseBits, _) => 0,
        (And | Or | Xor | Equal | NotEqual, _) => bits / 8,
        (Mul, Shape::Constant(factor)) => bits * u64::from(factor.get().count_ones() / 2),
        (Mul | FloatAdd | FloatSub, _) => bits * bits / 2,
        (UnsignedDiv | SignedDiv | UnsignedRem | SignedRem | FloatMul, _) => bits * bits,
        (SignedMulOverflows | UnsignedMulOverflows, _) => 2 * bits * bits,
        (FloatDiv, _) => 4 * bits * bits,
        (ShiftLeft | ShiftRightLogical | ShiftRightArithmetic | FloatCompare(_), _) => 2 * bits,
        _ if operator.is_unary() => 10 * bits,
        _ if operator.is_predicate() => bits / 2,
        _ => bits,
    }
}
