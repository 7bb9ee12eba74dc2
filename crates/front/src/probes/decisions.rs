//! Probes that look at several conditions of a decision.
//!
//! Each condition has a flag. In a harmless decision all flags are set ahead of it, so that a solver
//! sees every label as one formula. Otherwise they are set as the conditions are evaluated, and the
//! flag of one that is skipped is 0, which no predicate depends on.

use std::collections::BTreeMap;

use chaski_model::objective::LabelId;

use super::{Plan, label_if};
use crate::criteria::Event;
use crate::syntax::{Decision, Logic, NodeId, Step, Tree};
use crate::tokens;

pub fn plan(
    decision: &Decision,
    labels: &[(&Event, LabelId)],
    tree: &Tree,
    text: &[u8],
    plan: &mut Plan,
) {
    let mut places = BTreeMap::new();
    decision.visit(|part, steps| match part {
        Logic::Condition(node) => drop(places.insert(*node, (part, steps.to_vec()))),
        Logic::Junction(junction) => drop(places.insert(junction.node, (part, steps.to_vec()))),
        _ => {}
    });
    let checks =
        labels.iter().filter_map(|&(event, label)| Some((check(decision, event, &places)?, label)));
    let checks: Vec<_> = checks.collect();
    if checks.is_empty() {
        return;
    }
    for &condition in &decision.conditions {
        let flag = flag(condition);
        plan.declare("int", &flag);
        let start = if decision.is_harmless {
            format!("{flag}=!!({})", tokens::normalise(&text[tree[condition].span.clone()]))
        } else {
            plan.after(condition, true).push(format!("{flag}=1"));
            format!("{flag}=0")
        };
        plan.at(decision.node).before.push(start);
    }
    for (Check { terms, known_after: (node, value) }, label) in checks {
        let probe = label_if(label, &terms.join("&"));
        match decision.is_harmless {
            true => plan.at(decision.node).before.push(probe),
            false => plan.after(node, value).push(probe),
        }
    }
}

struct Check {
    /// All must hold.
    terms: Vec<String>,
    /// The outcome after which the flags that matter are set, if they are not set ahead.
    known_after: (NodeId, bool),
}

fn check(
    decision: &Decision,
    event: &Event,
    places: &BTreeMap<NodeId, (&Logic, Vec<Step>)>,
) -> Option<Check> {
    match *event {
        Event::Values(ref vector) => Some(Check {
            terms: vector.iter().map(|&(node, value)| is(flag(node), value)).collect(),
            known_after: *vector.last()?,
        }),
        Event::Unmasked(condition, mut value) => {
            let steps = &places.get(&condition)?.1;
            let mut terms = reached(steps);
            terms.push(is(flag(condition), value));
            for step in steps.iter().rev() {
                match step {
                    Step::Not => value = !value,
                    Step::LeftOf(junction) if value != junction.settling => {
                        terms.push(is(formula(&junction.right), value));
                    }
                    _ => {}
                }
            }
            Some(Check { terms, known_after: (decision.node, value) })
        }
        Event::OperandsDiffer(node) => {
            let (Logic::Junction(junction), steps) = places.get(&node)? else { return None };
            let mut terms = reached(steps);
            terms.push(format!("({}^{})", formula(&junction.left), formula(&junction.right)));
            Some(Check { terms, known_after: (node, junction.settling) })
        }
        _ => None,
    }
}

/// What it takes for a part not to be skipped.
fn reached(steps: &[Step]) -> Vec<String> {
    let terms = steps.iter().filter_map(|step| match step {
        Step::RightOf(junction) => Some(is(formula(&junction.left), !junction.settling)),
        _ => None,
    });
    terms.collect()
}

/// With `&` and `|`, which do not fork a path.
fn formula(logic: &Logic) -> String {
    match logic {
        Logic::Known(value) => u8::from(*value).to_string(),
        Logic::Condition(node) => flag(*node),
        Logic::Not(inner) => is(formula(inner), false),
        Logic::Junction(junction) => {
            let sign = if junction.settling { '|' } else { '&' };
            format!("({}{sign}{})", formula(&junction.left), formula(&junction.right))
        }
    }
}

fn is(formula: String, value: bool) -> String {
    if value { formula } else { format!("!{formula}") }
}

fn flag(condition: NodeId) -> String {
    format!("__chaski_flag_{}", condition.raw())
}
