//! Multiple-condition coverage: each combination of the values of a decision's conditions.

use super::vectors::{Vector, ways};
use super::{Criterion, Event, Goal, SHORT_CIRCUIT, Subject};
use crate::syntax::{Decision, Tree};

const MOST_COMBINATIONS: usize = 256;

pub struct Mcc;

impl Criterion for Mcc {
    fn name(&self) -> &'static str {
        "mcc"
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        Decision::all(tree).iter().flat_map(goals).collect()
    }
}

fn goals(decision: &Decision) -> Vec<Goal> {
    if let [only] = decision.conditions[..] {
        return Goal::outcomes(only, "").into();
    }
    // Where there are too many combinations, the ways through the decision may still be few.
    let is_ahead =
        decision.is_harmless && decision.conditions.len() <= MOST_COMBINATIONS.ilog2() as usize;
    let (vectors, order) = match is_ahead {
        true => (combinations(decision), ""),
        false => (ways(&decision.logic, MOST_COMBINATIONS + 1).concat(), SHORT_CIRCUIT),
    };
    if vectors.len() > MOST_COMBINATIONS {
        let claim = format!("has more than {MOST_COMBINATIONS} combinations");
        return vec![Goal::beyond_limit(decision.node, claim)];
    }
    let goals = vectors.into_iter().map(|vector| {
        let words = decision.conditions.iter().map(|condition| {
            match vector.iter().find(|(node, _)| node == condition) {
                Some((_, true)) => "true",
                Some((_, false)) => "false",
                None => "skipped",
            }
        });
        let claim = format!("has the conditions ({}){order}", Vec::from_iter(words).join(", "));
        Goal::new(Subject::Expression(decision.node), &claim, decision.node, Event::Values(vector))
    });
    goals.collect()
}

fn combinations(decision: &Decision) -> Vec<Vector> {
    decision.conditions.iter().fold(vec![Vec::new()], |starts, condition| {
        let longer =
            |start: Vector| [true, false].map(|it| [&start[..], &[(*condition, it)]].concat());
        starts.into_iter().flat_map(longer).collect()
    })
}
