//! Condition coverage: each condition is true and false when its decision is reached.

use super::{Criterion, Event, Goal, SHORT_CIRCUIT, Subject};
use crate::syntax::{Decision, Tree};

pub struct Conditions;

impl Criterion for Conditions {
    fn name(&self) -> &'static str {
        "condition"
    }

    fn abbreviation(&self) -> Option<&'static str> {
        Some("CC")
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for decision in Decision::all(tree) {
            decision.visit_conditions(tree, |condition, _| {
                if condition == decision.conditions[0] {
                    goals.extend(Goal::outcomes(condition, ""));
                } else if decision.is_harmless {
                    goals.extend([true, false].map(|value| {
                        let (claim, event) =
                            (format!("is {value}"), Event::Values(vec![(condition, value)]));
                        Goal::new(Subject::Expression(condition), &claim, decision.node, event)
                    }));
                } else {
                    goals.extend(Goal::outcomes(condition, SHORT_CIRCUIT));
                }
            });
        }
        goals
    }
}
