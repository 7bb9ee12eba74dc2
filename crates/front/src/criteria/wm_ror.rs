//! Weak mutation of comparisons: each gives another value than each of the other five.

use super::{Criterion, Goal};
use crate::syntax::{Operator, Tree};

pub struct Relational;

impl Criterion for Relational {
    fn name(&self) -> &'static str {
        "wm-ror"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let comparisons = tree.operations().filter(|it| it.operator.compares());
        comparisons.flat_map(|it| Goal::mutants(&it, Operator::COMPARISONS.into_iter())).collect()
    }
}
