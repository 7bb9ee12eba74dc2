//! Boundary coverage: the left side of each comparison of integers is one under the right side,
//! equal to it, and one over it.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::Tree;

pub struct Boundary;

impl Criterion for Boundary {
    fn name(&self) -> &'static str {
        "boundary"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for operation in
            tree.operations().filter(|it| it.operator.compares() && !it.number.is_float())
        {
            let (least, greatest) = operation.number.limits();
            let [left, right] = operation.operands.map(|operand| tree[operand].value);
            for (offset, place) in [(-1, "just under"), (0, "at"), (1, "just over")] {
                let needed = right
                    .map(|it| it + i128::from(offset))
                    .or(left.map(|it| it - i128::from(offset)));
                if needed.is_none_or(|value| (least..=greatest).contains(&value)) {
                    let (id, claim) = (operation.node, format!("is {place} its boundary"));
                    goals.push(Goal::new(
                        Subject::Expression(id),
                        &claim,
                        id,
                        Event::Apart(offset),
                    ));
                }
            }
        }
        goals
    }
}
