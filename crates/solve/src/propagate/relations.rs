//! Entailment among comparisons of the same two terms. Domains cannot tell that `x != 7` refutes
//! `x == 7`, nor that `a < b` refutes `a >= b`.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::Relations;

use super::network::Propagator;
use super::store::{Conflict, Outcome, Store};
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// Two integers are equal, or else one is less as unsigned and, independently, as signed. These are
/// sets of those five cases.
const EQUAL: u8 = 0b00001;
const UNEQUAL: u8 = 0b11110;
const UNSIGNED_LESS: u8 = 0b00110;
const SIGNED_LESS: u8 = 0b01010;

/// Floats have the four cases of [`Relations`].
const ANY_FLOATS: u8 = 0b1111;

struct SameOperands {
    all_cases: u8,
    /// Each with the cases in which it holds.
    comparisons: Vec<(Slot, u8)>,
}

pub(super) fn propagators(tape: &Tape) -> Vec<Box<dyn Propagator>> {
    let mut comparisons = Vec::new();
    for (slot, step) in tape.steps.iter().enumerate() {
        if let Shape::Apply(operator, a, b) = step.shape
            && let Some(cases) = cases(operator, a > b)
        {
            comparisons.push(((a.min(b), a.max(b), operator.is_float()), (slot, cases)));
        }
    }
    comparisons.sort_unstable();
    comparisons
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|group| group.len() > 1)
        .map(|group| {
            let ((.., is_float), _) = group[0];
            let all_cases = if is_float { ANY_FLOATS } else { EQUAL | UNEQUAL };
            let comparisons = group.iter().map(|member| member.1).collect();
            Box::new(SameOperands { all_cases, comparisons }) as _
        })
        .collect()
}

fn cases(operator: Operator, is_swapped: bool) -> Option<u8> {
    let less = |cases: u8| if is_swapped { UNEQUAL ^ cases } else { cases };
    Some(match operator {
        Equal => EQUAL,
        NotEqual => UNEQUAL,
        UnsignedLess => less(UNSIGNED_LESS),
        UnsignedLessOrEqual => less(UNSIGNED_LESS) | EQUAL,
        SignedLess => less(SIGNED_LESS),
        SignedLessOrEqual => less(SIGNED_LESS) | EQUAL,
        FloatCompare(Relations(relations)) => {
            let order = Relations::LESS | Relations::GREATER;
            let has_direction = (relations & order).count_ones() == 1;
            if is_swapped && has_direction { relations ^ order } else { relations }
        }
        _ => return None,
    })
}

impl Propagator for SameOperands {
    fn watched(&self) -> Vec<Slot> {
        self.comparisons.iter().map(|member| member.0).collect()
    }

    fn propagate(&self, store: &mut Store) -> Outcome {
        store.spent += 2 * self.comparisons.len() as u64;
        let possible = self.comparisons.iter().fold(self.all_cases, |possible, &(slot, cases)| {
            store
                .truth(slot)
                .map_or(possible, |holds| possible & if holds { cases } else { !cases })
        });
        if possible == 0 {
            return Err(Conflict);
        }
        for &(slot, cases) in &self.comparisons {
            if possible & cases == 0 || possible & !cases == 0 {
                store.decide(slot, possible & cases != 0)?;
            }
        }
        Ok(())
    }
}
