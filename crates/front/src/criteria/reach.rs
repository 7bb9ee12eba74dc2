//! The one goal of `chaski reach`. It has no name that `-c` takes.

use super::custom::may_overflow;
use super::{Criterion, Event, Goal, Probe, Subject};
use crate::syntax::Tree;
use crate::target::Arrival;

pub struct Reach;

impl Criterion for Reach {
    fn name(&self) -> &'static str {
        "reach"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let Some(Arrival { statements, pairs, defined_on, remark, .. }) = &tree.aim.arrival else {
            return Vec::new();
        };
        let (subject, claim, probes): (_, _, Vec<_>) = match (pairs.first(), statements.first()) {
            (Some(&(used, definition)), _) => {
                let flow = Subject::Flow { definition, used };
                let (subject, source) = match defined_on.filter(|_| pairs.len() > 1) {
                    // Any of the pairs may be the one that is met.
                    Some(line) => (Subject::Expression(used), format!("of line {line} ")),
                    None if definition.is_none() => (flow, "as passed ".to_owned()),
                    None => (flow, String::new()),
                };
                let probes = pairs.iter().map(|&(node, it)| (node, Event::DefinedBy(it)));
                (subject, source + "reaches its use", probes.collect())
            }
            (None, Some(&(node, _))) => (
                Subject::Statement(node),
                "is reached".to_owned(),
                statements.iter().map(|(node, _)| (*node, Event::Arrived)).collect(),
            ),
            (None, None) => return Vec::new(),
        };
        vec![Goal {
            subject,
            claim: format!("{claim}{remark}"),
            met_by: probes.into_iter().map(|(node, event)| vec![Probe { node, event }]).collect(),
            is_cut_short: statements.iter().any(|(_, it)| it.as_deref().is_some_and(may_overflow)),
        }]
    }
}
