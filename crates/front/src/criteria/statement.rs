//! Statement coverage: each statement that does something is reached.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Form, Kind, NodeId, Tree};

pub struct Statement;

impl Criterion for Statement {
    fn name(&self) -> &'static str {
        "statement"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let statements =
            tree.nodes.indices().filter(|id| tree.is_statement(*id) && acts(tree, *id));
        statements
            .map(|id| Goal::new(Subject::Statement(id), "is reached", id, Event::Reached))
            .collect()
    }
}

fn acts(tree: &Tree, statement: NodeId) -> bool {
    let node = &tree[statement];
    match node.form {
        Form::Empty | Form::Attributed => false,
        Form::Declaration => node.children.iter().any(|it| !tree[*it].children.is_empty()),
        _ => !matches!(node.kind, Kind::Block | Kind::Case | Kind::Default | Kind::Label),
    }
}
