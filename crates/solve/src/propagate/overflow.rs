//! Ties signed arithmetic to the test of whether it overflows. Where a path has passed that test,
//! the arithmetic is that of the integers, which says far more.

use chaski_model::scalar::Operator::{self, *};
use rustc_hash::FxHashMap;

use super::store::{Conflict, Outcome, Store};
use crate::domain::Values;
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// For a sum, difference or product, the slot that tells whether it overflows.
pub(super) type Checks = FxHashMap<Slot, Slot>;

pub(super) fn checks(tape: &Tape) -> Checks {
    let operations = || {
        tape.steps.iter().enumerate().filter_map(|(slot, step)| match step.shape {
            Shape::Apply(operator, a, b) => Some(((operator, a, b), slot)),
            _ => None,
        })
    };
    let is_test = |operator| (SignedAddOverflows..=SignedMulOverflows).contains(&operator);
    let tests: FxHashMap<_, _> = operations().filter(|(key, _)| is_test(key.0)).collect();
    operations()
        .filter(|((operator, ..), _)| matches!(operator, Add | Sub | Mul))
        .filter_map(|((op, a, b), slot)| Some((slot, *tests.get(&(op.overflow_test(), a, b))?)))
        .collect()
}

/// Whether the step's test is known to pass.
pub(super) fn is_ruled_out(store: &Store, slot: Slot) -> bool {
    store.network.checks.get(&slot).is_some_and(|&test| store.truth(test) == Some(false))
}

/// Whether the factors are too small for their product to overflow.
pub(super) fn is_impossible(store: &Store, a: Slot, b: Slot) -> bool {
    Values::apply(SignedMulOverflows, 1, store.domain(a), store.domain(b)).as_constant() == Some(0)
}

pub(super) fn propagate_exact(
    store: &mut Store,
    slot: Slot,
    operator: Operator,
    a: Slot,
    b: Slot,
) -> Outcome {
    store.spent += 50;
    let (left, right) = (*store.domain(a), *store.domain(b));
    store.restrict(slot, &Values::apply_checked(operator, &left, &right).ok_or(Conflict)?)?;
    let narrowed = Values::narrow_checked(operator, store.domain(slot), &left, &right);
    let (left, right) = narrowed.ok_or(Conflict)?;
    store.restrict(a, &left)?;
    store.restrict(b, &right)
}
