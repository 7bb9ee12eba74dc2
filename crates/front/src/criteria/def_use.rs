//! All-uses coverage: each definition of a variable reaches each use that it may reach.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Definitions, Origin, Tree};

pub struct DefUse;

impl Criterion for DefUse {
    fn name(&self) -> &'static str {
        "def-use"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for used in Definitions::of(tree).uses {
            goals.extend(used.origins.iter().filter_map(|origin| {
                let (definition, claim) = match *origin {
                    Origin::Nothing => return None,
                    Origin::Argument => (None, "as passed reaches its use"),
                    Origin::Node(node) => (Some(node), "reaches its use"),
                };
                let subject = Subject::Flow { definition, used: used.node };
                Some(Goal::new(subject, claim, used.node, Event::DefinedBy(definition)))
            }));
        }
        goals
    }
}
