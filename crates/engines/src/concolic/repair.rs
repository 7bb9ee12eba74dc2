//! Optimistic solving: a goal without most of its path, and then the checks that the result fails.

use std::sync::Arc;

use chaski_exec::EdgeId;
use chaski_exec::symbolic::{self, Aim, Fork};
use chaski_model::case::TestCase;
use chaski_solve::Answer;
use rustc_hash::FxHashSet;

use super::{Concolic, Priority, Seed, Turn};
use crate::lab::Lab;

/// How many earlier checks an optimistic input may have repaired.
const MAX_REPAIRS: u8 = 3;

/// How many of the conditions just before a goal an optimistic input tries to keep.
const NEAREST_GUARDS: u32 = 2;

/// An input that meets a branch's condition but has left the path that led to that branch.
#[derive(Clone)]
pub(super) struct Repair {
    path: Arc<FxHashSet<EdgeId>>,
    /// The edge to take, if the aim is not a fault.
    goal: Option<EdgeId>,
    left: u8,
}

impl Concolic {
    /// Solves a fork's goal with only its nearest guards, or alone. If the result then fails an earlier check, such as a
    /// checksum, that check is repaired afterwards.
    pub(super) fn be_optimistic(
        &mut self,
        lab: &mut Lab,
        turn: &mut Turn,
        fork: &Fork,
        goal: Option<EdgeId>,
    ) {
        let solution = [NEAREST_GUARDS, 0].into_iter().find_map(|conditions| {
            match self.ask(lab, turn, fork, conditions) {
                Answer::Sat(solution) => Some(solution),
                Answer::Unsat | Answer::Unknown => None,
            }
        });
        if let Some(solution) = solution {
            let case = symbolic::apply(lab.program, &turn.case, &solution);
            self.try_repaired(
                lab,
                case,
                Repair { path: Arc::clone(&turn.edges), goal, left: MAX_REPAIRS },
                turn.seed.max_steps,
            );
        }
    }

    fn try_repaired(&mut self, lab: &mut Lab, case: TestCase, repair: Repair, max_steps: u64) {
        let was_complete = self.is_complete;
        let counts = self.admit(lab, case.clone(), 0, max_steps);
        self.is_complete = was_complete;
        if counts && repair.left > 0 && repair.goal.is_none_or(|edge| !lab.trace.took(edge.index()))
        {
            self.enqueue(
                Priority::Repair,
                Seed { repair: Some(repair), ..Seed::new(case, 0, max_steps) },
            );
        }
    }

    /// Flips the last choice at which this input missed an edge of the path that it came from.
    pub(super) fn repair(&mut self, lab: &mut Lab, mut turn: Turn, repair: Repair) {
        let is_way_back = |fork: &&Fork| {
            fork.context == 0
                && matches!(fork.aim, Aim::Edge(edge) if repair.path.contains(&edge) && !turn.edges.contains(&edge))
        };
        let Some(fork) = turn.symbolic.path.forks.iter().rfind(is_way_back).copied() else {
            return;
        };
        if let Answer::Sat(solution) = self.ask(lab, &mut turn, &fork, fork.prefix) {
            let case = symbolic::apply(lab.program, &turn.case, &solution);
            self.try_repaired(
                lab,
                case,
                Repair { left: repair.left - 1, ..repair },
                turn.seed.max_steps,
            );
        }
    }
}
