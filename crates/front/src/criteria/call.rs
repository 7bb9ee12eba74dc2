//! Call coverage: each call of a function is reached.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Form, Kind, NodeId, Tree};

pub struct Call;

impl Criterion for Call {
    fn name(&self) -> &'static str {
        "call"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let calls = tree.nodes.indices().filter(|id| {
            tree[*id].form == Form::Call && !tree[*id].is_constant && !must_be_tail_call(tree, *id)
        });
        calls.map(|id| Goal::new(Subject::Expression(id), "is called", id, Event::Called)).collect()
    }
}

/// Under `musttail`, what is returned has to be the bare call.
fn must_be_tail_call(tree: &Tree, call: NodeId) -> bool {
    let outer = tree.ancestors(call).filter(|id| tree[*id].kind != Kind::Parentheses);
    outer.take(2).map(|id| tree[id].form).eq([Form::Return, Form::Attributed])
}
