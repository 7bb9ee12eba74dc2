//! Weak mutation by absolute values: each signed name, member, element or call that is an operand
//! of arithmetic or of a comparison differs from its absolute value, and from the negative of that.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Kind, Tree};

pub struct Absolute;

impl Criterion for Absolute {
    fn name(&self) -> &'static str {
        "wm-abs"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for operation in tree.operations().filter(|it| !it.number.is_unsigned()) {
            for (side, operand) in operation.operands.into_iter().enumerate() {
                let core =
                    &tree[tree.layers(operand, &[Kind::Parentheses]).last().unwrap_or(operand)];
                if core.kind == Kind::Operand && core.is_signed && !tree[operand].is_constant {
                    let signs = [
                        ("is negative", Event::Negative(side)),
                        ("is positive", Event::Positive(side)),
                    ];
                    goals.extend(signs.map(|(claim, event)| {
                        Goal::new(Subject::Expression(operand), claim, operation.node, event)
                    }));
                }
            }
        }
        goals
    }
}
