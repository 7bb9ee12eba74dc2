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
        let Some(Arrival { statements, pairs, remark, .. }) = &tree.aim.arrival else {
            return Vec::new();
        };
        let (subject, claim, probes): (_, _, Vec<_>) = match (pairs.first(), statements.first()) {
            (Some(&(used, definition)), _) => (
                Subject::Flow { definition, used },
                if definition.is_none() { "as passed reaches its use" } else { "reaches its use" },
                pairs.iter().map(|&(node, it)| (node, Event::DefinedBy(it))).collect(),
            ),
            (None, Some(&(node, _))) => (
                Subject::Statement(node),
                "is reached",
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
