//! Loop coverage: the body of each loop runs zero times, once, and more often.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Form, Jumps, Kind, Tree};

pub struct Loops;

impl Criterion for Loops {
    fn name(&self) -> &'static str {
        "loop"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let (jumps, mut goals) = (Jumps::of(tree), Vec::new());
        for (id, node) in tree.nodes.iter_enumerated().filter(|(_, node)| node.kind == Kind::Loop) {
            let Some(body) = tree.loop_body(id) else { continue };
            let is_countable = tree.is_statement(id)
                && tree[body].form != Form::Attributed
                && !jumps.enter(&node.span);
            if !is_countable || node.test.is_some_and(|test| tree[test].value == Some(0)) {
                continue;
            }
            let varying_test = node.test.filter(|test| !tree[*test].is_constant);
            let can_end = varying_test.is_some() || tree.loop_exits(id).next().is_some();
            let counts = [
                (varying_test.is_some_and(|test| test < body), "runs zero times", Event::NoRound),
                (can_end, "runs once", Event::OneRound),
                (true, "runs more than once", Event::SecondRound),
            ];
            for (_, claim, event) in counts.into_iter().filter(|(is_possible, ..)| *is_possible) {
                goals.push(Goal::new(Subject::Statement(id), claim, id, event));
            }
        }
        goals
    }
}
