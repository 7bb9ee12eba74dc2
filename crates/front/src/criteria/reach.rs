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
        let Some(Arrival { statement, pairs, condition, remark, .. }) = &tree.aim.arrival else {
            return Vec::new();
        };
        let goal = match (pairs.first(), *statement) {
            (Some(&(used, definition)), _) => {
                let passed = if definition.is_none() { "as passed " } else { "" };
                let probes = pairs.iter().map(|&(node, definition)| {
                    vec![Probe { node, event: Event::DefinedBy(definition) }]
                });
                Goal {
                    subject: Subject::Flow { definition, used },
                    claim: format!("{passed}reaches its use{remark}"),
                    met_by: probes.collect(),
                    is_cut_short: false,
                }
            }
            (None, Some(node)) => {
                let claim = format!("is reached{remark}");
                Goal::new(Subject::Statement(node), &claim, node, Event::Arrived)
            }
            (None, None) => return Vec::new(),
        };
        vec![Goal { is_cut_short: condition.as_deref().is_some_and(may_overflow), ..goal }]
    }
}
