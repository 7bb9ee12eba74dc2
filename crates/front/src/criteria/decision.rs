//! Decision coverage: each whole decision is true and false.

use super::{Criterion, Goal};
use crate::syntax::{Decision, Tree};

pub struct Decisions;

impl Criterion for Decisions {
    fn name(&self) -> &'static str {
        "decision"
    }

    fn abbreviation(&self) -> Option<&'static str> {
        Some("DC")
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        Decision::all(tree).iter().flat_map(|decision| Goal::outcomes(decision.node, "")).collect()
    }
}
