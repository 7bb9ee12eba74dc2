//! The `ite` combinator of InKa: guarded rules in both directions, and a join.
//!
//! A disjunction that must hold is a choice too: between its first operand and, failing that, its
//! second.

use chaski_model::scalar::Operator::{And, Or, Xor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::differences;
use super::store::{Conflict, Outcome, Store};
use crate::domain::Values;
use crate::tape::Slot;
use crate::terms::Shape;

/// A known condition picks the arm, and an arm that cannot be the result decides the condition.
pub(super) fn propagate(
    store: &mut Store,
    slot: Slot,
    condition: Slot,
    a: Slot,
    b: Slot,
) -> Outcome {
    store.spent += 10;
    let as_result = |arm, holds: bool| {
        let may_be_picked = store.truth(condition) != Some(!holds);
        may_be_picked.then(|| store.domain(arm).meet(store.domain(slot))).flatten()
    };
    let (holds, values) = match (as_result(a, true), as_result(b, false)) {
        (Some(first), Some(second)) => return store.restrict(slot, &first.join(&second)),
        (Some(first), None) => (true, first),
        (None, Some(second)) => (false, second),
        (None, None) => return Err(Conflict),
    };
    store.decide(condition, holds)?;
    store.restrict(slot, &values)?;
    store.restrict(if holds { a } else { b }, &values)
}

/// The condition on which a step turns, if it is a choice that is still open.
pub(super) fn open_condition(store: &Store, slot: Slot) -> Option<Slot> {
    let step = &store.tape().steps[slot];
    let condition = match step.shape {
        Shape::Ite(condition, ..) => condition,
        Shape::Apply(operator @ (And | Or | Xor), a, b) if step.width == 1 => {
            let holds = store.truth(slot)?;
            let is_choice = operator == Xor || holds == (operator == Or);
            (is_choice && !store.is_fixed(b)).then_some(a)?
        }
        _ => return None,
    };
    (!store.is_fixed(condition)).then_some(condition)
}

/// Tries both sides of each open choice, from the outermost inwards, for about `allowance` steps.
pub(super) fn try_all(store: &mut Store, allowance: u64) -> Outcome {
    let (end, length) = (store.spent.saturating_add(allowance), store.tape().steps.len());
    store.spent += length as u64;
    let mut tried = FxHashSet::default();
    for slot in (0..length).rev() {
        if store.spent >= end || store.is_exhausted() {
            break;
        }
        if let Some(condition) = open_condition(store, slot)
            && tried.insert(condition)
        {
            try_both_sides(store, condition)?;
        }
    }
    Ok(())
}

/// A side that is refuted leaves the other. If neither is, each term has a value from one of them.
fn try_both_sides(store: &mut Store, condition: Slot) -> Outcome {
    match [true, false].map(|holds| deductions(store, condition, holds)) {
        [Ok(first), Ok(second)] => {
            for (slot, values) in &first {
                if let Some(others) = second.get(slot) {
                    store.restrict(*slot, &values.join(others))?;
                }
            }
        }
        [Ok(only), Err(Conflict)] | [Err(Conflict), Ok(only)] => {
            only.iter().try_for_each(|(slot, values)| store.restrict(*slot, values))?;
        }
        [Err(Conflict), Err(Conflict)] => return Err(Conflict),
    }
    store.propagate()
}

/// The domains that change if the condition is taken to hold, or to fail.
fn deductions(store: &mut Store, condition: Slot, holds: bool) -> Outcome<FxHashMap<Slot, Values>> {
    let mark = store.mark();
    let deduced = assume(store, condition, holds).map(|()| {
        store.changes_since(mark).iter().map(|&(slot, _)| (slot, *store.domain(slot))).collect()
    });
    store.spent += 4 * (store.mark() - mark) as u64;
    store.undo(mark);
    deduced
}

fn assume(store: &mut Store, condition: Slot, holds: bool) -> Outcome {
    store.decide(condition, holds)?;
    store.propagate()?;
    if store.is_slow { differences::propagate(store) } else { Ok(()) }
}
