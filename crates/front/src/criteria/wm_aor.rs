//! Weak mutation of arithmetic: each of `+ - * / %` gives another value than each of the others.

use super::{Criterion, Goal};
use crate::syntax::{Operator, Tree};

pub struct Arithmetic;

impl Criterion for Arithmetic {
    fn name(&self) -> &'static str {
        "wm-aor"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for operation in tree.operations().filter(|it| !it.operator.compares()) {
            let divisor = tree[operation.operands[1]].value;
            let mutants = Operator::ARITHMETIC.into_iter().filter(|mutant| match mutant {
                Operator::Remainder if operation.number.is_float() => false,
                Operator::Divide | Operator::Remainder => divisor != Some(0),
                _ => true,
            });
            let divides = |it| matches!(it, Operator::Divide | Operator::Remainder);
            let may_trap =
                divisor.is_none() && !operation.number.is_float() && !divides(operation.operator);
            for mutant in mutants {
                // Dividing by zero would give a mutant away too, but its label asks for a value.
                let is_cut_short = may_trap && divides(mutant);
                let goal = Goal::mutants(&operation, std::iter::once(mutant)).pop();
                goals.extend(goal.map(|goal| Goal { is_cut_short, ..goal }));
            }
        }
        goals
    }
}
