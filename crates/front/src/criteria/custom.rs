//! The user's own labels: each one's predicate holds at its place.

use super::{Criterion, Event, Goal, Subject};
use crate::labels::Role;
use crate::syntax::Tree;

pub struct Custom;

impl Criterion for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let labels = tree.labels.iter().enumerate().filter_map(|(at, label)| match &label.role {
            Role::Label(name) => Some((at, name)),
            _ => None,
        });
        let goals = labels.enumerate().map(|(ordinal, (at, name))| {
            let name = if name.is_empty() { String::new() } else { format!(" at label {name}") };
            let event = Event::Written { ordinal, at };
            let is_cut_short = may_overflow(&tree.labels[at].code);
            let claim = format!("holds{name}");
            Goal { is_cut_short, ..Goal::new(Subject::UserLabel(at), &claim, Tree::BODY, event) }
        });
        goals.collect()
    }
}

/// A predicate is false where its arithmetic overflows, which `-fwrapv` would allow.
pub(super) fn may_overflow(code: &str) -> bool {
    code.contains("_overflow(__chaski_a")
}
