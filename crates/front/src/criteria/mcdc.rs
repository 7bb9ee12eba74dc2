//! Masking MC/DC, as gcc counts it: each condition is true and false in an evaluation in which no
//! later condition masks it.

use super::{Criterion, Event, Goal, Probe, Subject};
use crate::syntax::{Decision, Tree};

/// The probes of a decision grow with the square of its conditions.
const MOST_CONDITIONS: usize = 128;

pub struct Masking;

impl Criterion for Masking {
    fn name(&self) -> &'static str {
        "mcdc"
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn has_vectors(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for decision in Decision::all(tree) {
            if let Some(excess) = excess(&decision) {
                goals.push(excess);
                continue;
            }
            decision.visit_conditions(tree, |condition, _| {
                goals.extend([true, false].map(|value| {
                    let probe = match decision.conditions.len() {
                        1 => Probe::outcome(condition, value),
                        _ => {
                            Probe { node: decision.node, event: Event::Unmasked(condition, value) }
                        }
                    };
                    let claim = format!("is {value} and decides the outcome");
                    Goal::of_probe(Subject::Expression(condition), claim, probe)
                }));
            });
        }
        goals
    }
}

/// What stands for the goals of a decision that is too long for MC/DC.
pub(super) fn excess(decision: &Decision) -> Option<Goal> {
    (decision.conditions.len() > MOST_CONDITIONS).then(|| {
        Goal::beyond_limit(decision.node, format!("has more than {MOST_CONDITIONS} conditions"))
    })
}
