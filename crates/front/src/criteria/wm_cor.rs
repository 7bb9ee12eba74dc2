//! Weak mutation of `&&` and `||`: each gives another value than the other.

use super::{Criterion, Event, Goal, Probe, SHORT_CIRCUIT, Subject};
use crate::syntax::{Decision, Junction, Logic, Tree};

pub struct Logical;

impl Criterion for Logical {
    fn name(&self) -> &'static str {
        "wm-cor"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for decision in Decision::all(tree) {
            decision.visit(|part, _| match part {
                Logic::Junction(it)
                    if it.left.known_value().or(it.right.known_value()).is_none() =>
                {
                    goals.push(goal(tree, &decision, it));
                }
                _ => {}
            });
        }
        goals
    }
}

fn goal(tree: &Tree, decision: &Decision, junction: &Junction) -> Goal {
    let &Junction { node, settling, .. } = junction;
    let (probe, order) = match decision.is_harmless {
        true => (Probe { node: decision.node, event: Event::OperandsDiffer(node) }, ""),
        false => (Probe::outcome(tree[node].children[1], settling), SHORT_CIRCUIT),
    };
    let (sign, mutant) = if settling { ("||", "&&") } else { ("&&", "||") };
    let claim = format!("differs with {mutant} for {sign}{order}");
    Goal::of_probe(Subject::Expression(node), claim, probe)
}
