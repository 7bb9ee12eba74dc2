//! Function coverage: each function is called.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::Tree;

pub struct Function;

impl Criterion for Function {
    fn name(&self) -> &'static str {
        "function"
    }

    fn abbreviation(&self) -> Option<&'static str> {
        Some("FC")
    }

    fn goals(&self, _: &Tree) -> Vec<Goal> {
        vec![Goal::new(Subject::Function, "is called", Tree::BODY, Event::Entered)]
    }
}
