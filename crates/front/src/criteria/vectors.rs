//! The ways through a decision in short-circuit order, and what a probe asks of one.

use super::{Event, Probe};
use crate::syntax::{Decision, Logic, NodeId, Step, Tree};

/// Conditions in the order of evaluation, each with a value.
pub type Vector = Vec<(NodeId, bool)>;

/// Those that give false, and those that give true. Each list stops at `limit`.
pub fn ways(logic: &Logic, limit: usize) -> [Vec<Vector>; 2] {
    match logic {
        Logic::Known(known) => {
            [false, true].map(|it| Vec::from_iter((it == *known).then(Vec::new)))
        }
        Logic::Condition(node) => [false, true].map(|value| vec![vec![(*node, value)]]),
        Logic::Not(inner) => {
            let [if_false, if_true] = ways(inner, limit);
            [if_true, if_false]
        }
        Logic::Junction(junction) => {
            let (left, right) = (ways(&junction.left, limit), ways(&junction.right, limit));
            let onward = &left[usize::from(!junction.settling)];
            [false, true].map(|value| {
                let early = left[usize::from(value)].iter().filter(|_| value == junction.settling);
                let late = onward.iter().flat_map(|start| {
                    right[usize::from(value)].iter().map(move |end| [&start[..], end].concat())
                });
                early.cloned().chain(late).take(limit).collect()
            })
        }
    }
}

/// Parts of a decision in the order of the text, each with its value or else as skipped.
pub struct Needs(pub Vec<(NodeId, Option<bool>)>);

impl Needs {
    /// `decision` is that at the node of `probe`, if there is one.
    pub fn of(probe: &Probe, decision: Option<&Decision>, tree: &Tree) -> Self {
        let mut parts = match (&probe.event, decision) {
            (Event::True | Event::False, _) => vec![(probe.node, Some(probe.event == Event::True))],
            (Event::Values(vector), Some(decision)) => of_way(decision, vector),
            (&Event::Unmasked(condition, value), Some(decision)) => {
                let mut parts = vec![(condition, Some(value))];
                decision.visit_conditions(tree, |node, steps| {
                    parts.extend(
                        (node == condition)
                            .then(|| siblings(tree, steps, value))
                            .into_iter()
                            .flatten(),
                    );
                });
                parts
            }
            _ => Vec::new(),
        };
        parts.sort();
        Self(parts)
    }
}

/// What `decision` comes to whenever `probe` fires.
pub fn outcome_at(probe: &Probe, decision: &Decision) -> Option<bool> {
    match probe.event {
        Event::True | Event::False => {
            outcome(&decision.logic, &|_| Some(probe.event == Event::True))
        }
        Event::Values(ref vector) => outcome(&decision.logic, &|node| value_in(vector, node)),
        Event::Unmasked(condition, mut value) => {
            decision.visit(|part, steps| {
                if matches!(*part, Logic::Condition(node) if node == condition) {
                    value ^= steps.iter().filter(|step| matches!(step, Step::Not)).count() % 2 == 1;
                }
            });
            Some(value)
        }
        _ => None,
    }
}

fn value_in(vector: &Vector, node: NodeId) -> Option<bool> {
    vector.binary_search_by_key(&node, |it| it.0).ok().map(|at| vector[at].1)
}

/// Conditions after the end of `vector` are skipped only if it settles the decision.
fn of_way(decision: &Decision, vector: &Vector) -> Vec<(NodeId, Option<bool>)> {
    let value = |node| value_in(vector, node);
    let end =
        vector.last().map(|last| last.0).filter(|_| outcome(&decision.logic, &value).is_none());
    let conditions = decision.conditions.iter().take_while(|it| end.is_none_or(|end| **it <= end));
    conditions.map(|condition| (*condition, value(*condition))).collect()
}

fn outcome(logic: &Logic, value: &dyn Fn(NodeId) -> Option<bool>) -> Option<bool> {
    match logic {
        Logic::Known(known) => Some(*known),
        Logic::Condition(node) => value(*node),
        Logic::Not(inner) => outcome(inner, value).map(|it| !it),
        Logic::Junction(junction) => match outcome(&junction.left, value)? {
            left if left == junction.settling => Some(left),
            _ => outcome(&junction.right, value),
        },
    }
}

/// The operands that must not settle their `&&` or `||`, for a condition with `value` to decide.
fn siblings(tree: &Tree, steps: &[Step], mut value: bool) -> Vec<(NodeId, Option<bool>)> {
    let mut parts = Vec::new();
    for step in steps.iter().rev() {
        let (junction, side, other) = match *step {
            Step::Not => {
                value = !value;
                continue;
            }
            Step::LeftOf(junction) if value == junction.settling => continue,
            Step::LeftOf(junction) => (junction, 1, &junction.right),
            Step::RightOf(junction) => (junction, 0, &junction.left),
        };
        if other.known_value().is_none() {
            parts.push((tree[junction.node].children[side], Some(!junction.settling)));
        }
    }
    parts
}
