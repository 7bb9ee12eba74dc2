//! The constraint of one step: its result follows from its operands, and they from it.
//!
//! A comparison is a step like any other, so it is reified: known operands decide it, and a known
//! outcome narrows them.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::Relations;

use super::overflow;
use super::store::{Conflict, Outcome, Store};
use crate::domain::Values;
use crate::tape::Slot;
use crate::terms::Shape;

/// At least the values of a step, given the domains of its operands.
pub(super) fn image(store: &mut Store, slot: Slot) -> Values {
    let step = &store.tape().steps[slot];
    store.spent += costs(step.shape).0;
    match step.shape {
        Shape::Constant(bits) => Values::exactly(bits.get(), step.width),
        Shape::Variable(_) => Values::any(step.width),
        Shape::Apply(FloatCompare(relations), a, b) if a == b => {
            let (operator, zero) = as_test_for_nan(relations, store.domain(a));
            Values::apply(operator, 1, store.domain(a), &zero)
        }
        Shape::Apply(operator, a, b) => {
            Values::apply(operator, step.width, store.domain(a), store.domain(b))
        }
        Shape::Ite(condition, a, b) => match store.truth(condition) {
            Some(holds) => *store.domain(if holds { a } else { b }),
            None => store.domain(a).join(store.domain(b)),
        },
        Shape::Extract(whole, low) => low_bits(&store.domain(whole).above(low), step.width),
        Shape::Concat(high, low) => Values::concat(store.domain(high), store.domain(low)),
    }
}

pub(super) fn propagate(store: &mut Store, slot: Slot) -> Outcome {
    let (possible, shape) = (image(store, slot), store.tape().steps[slot].shape);
    let is_entailed = store.domain(slot).includes(&possible);
    store.restrict(slot, &possible)?;
    if let Shape::Apply(operator @ (Add | Sub | Mul), a, b) = shape
        && (overflow::is_ruled_out(store, slot)
            || !is_entailed && operator == Mul && overflow::is_impossible(store, a, b))
    {
        return overflow::propagate_exact(store, slot, operator, a, b);
    }
    if is_entailed {
        return Ok(());
    }
    store.spent += costs(shape).1;
    let result = *store.domain(slot);
    match shape {
        Shape::Apply(FloatCompare(relations), a, b) if a == b => {
            let (operator, zero) = as_test_for_nan(relations, store.domain(a));
            let narrowed = Values::narrow(operator, &result, store.domain(a), &zero);
            store.restrict(a, &narrowed.ok_or(Conflict)?.0)
        }
        Shape::Apply(operator, a, b) => {
            let narrowed = Values::narrow(operator, &result, store.domain(a), store.domain(b));
            let (left, right) = narrowed.ok_or(Conflict)?;
            store.restrict(a, &left)?;
            store.restrict(b, &right)
        }
        Shape::Extract(whole, low) => {
            let upper = store.domain(whole).above(low);
            let (upper, _) = Values::narrow(Resize, &result, &upper, &upper).ok_or(Conflict)?;
            let values = if low == 0 { upper } else { Values::concat(&upper, &Values::any(low)) };
            store.restrict(whole, &values)
        }
        Shape::Concat(high, low) => {
            let seam = store.domain(low).width();
            store.restrict(high, &result.above(seam))?;
            store.restrict(low, &low_bits(&result, seam))
        }
        Shape::Constant(_) | Shape::Variable(_) | Shape::Ite(..) => Ok(()),
    }
}

fn low_bits(values: &Values, width: u8) -> Values {
    Values::apply(Resize, width, values, values)
}

/// A float compared with itself is equal or unordered, which a comparison with zero tells as well.
fn as_test_for_nan(Relations(relations): Relations, operand: &Values) -> (Operator, Values) {
    let ordered = Relations::LESS | Relations::EQUAL | Relations::GREATER;
    let if_number = if relations & Relations::EQUAL == 0 { 0 } else { ordered };
    let relations = Relations(if_number | relations & Relations::UNORDERED);
    (FloatCompare(relations), Values::exactly(0, operand.width()))
}

/// The work of going forwards, and backwards, which is a bisection for the dearer operators.
fn costs(shape: Shape<Slot>) -> (u64, u64) {
    match shape {
        Shape::Constant(_) | Shape::Variable(_) => (1, 0),
        Shape::Apply(FloatAdd | FloatSub | FloatMul | FloatDiv, ..) => (30, 1200),
        Shape::Apply(FloatCompare(_), ..) => (8, 20),
        Shape::Apply(operator, ..) if operator.is_float() => (15, 300),
        Shape::Apply(operator, ..) if (Equal..=SignedLessOrEqual).contains(&operator) => (4, 5),
        Shape::Apply(Add | Sub | Xor | Resize | SignExtend, ..) => (8, 25),
        Shape::Apply(And | Or, ..) | Shape::Extract(..) | Shape::Concat(..) => (8, 30),
        Shape::Apply(..) => (15, 120),
        Shape::Ite(..) => (5, 5),
    }
}
