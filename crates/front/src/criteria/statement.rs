//! Statement coverage: each statement that does something is reached.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::Tree;

pub struct Statement;

impl Criterion for Statement {
    fn name(&self) -> &'static str {
        "statement"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        tree.acting_statements()
            .map(|id| Goal::new(Subject::Statement(id), "is reached", id, Event::Reached))
            .collect()
    }
}
