//! Says why an objective is still unknown, from what the search met on its way there.

use std::collections::BTreeMap;

use chaski_exec::{EdgeId, Program};
use chaski_model::IndexVec;
use chaski_model::objective::{Cause, LabelId, Objective, Status};
use chaski_model::unit::FunctionId;

use crate::board::Obstacle;
use crate::catalogue::Catalogue;
use crate::scheduler::Search;

/// With less work than this, a function has hardly been tried.
const FAIR_EFFORT: u64 = 1_000_000;

const HARDLY_TRIED: &str = "little work went into it; if the time ran out, raise --time or name \
    its function with -f, and if not, the chosen --engines have nothing more to try";

pub(super) struct Causes<'a> {
    program: &'a Program,
    catalogue: &'a Catalogue<'a>,
    search: &'a Search,
    /// The edge that leads to each label, if its branch has been reached.
    frontier: IndexVec<LabelId, Option<EdgeId>>,
    /// For each function, a searched function that can get to it, the one with most effort.
    searched_from: BTreeMap<FunctionId, FunctionId>,
    /// For each function, the first thing in it, or on the way through it, that is unsupported.
    unsupported: BTreeMap<FunctionId, String>,
}

impl<'a> Causes<'a> {
    pub fn new(program: &'a Program, catalogue: &'a Catalogue<'a>, search: &'a Search) -> Self {
        let mut frontier: IndexVec<LabelId, _> =
            program.unit().labels.iter().map(|_| None).collect();
        let edges: Vec<_> = program.edges().iter_enumerated().collect();
        for branch in edges.chunk_by(|a, b| a.1.site == b.1.site) {
            if branch.iter().any(|(id, _)| search.board.is_taken[*id]) {
                for (id, edge) in branch {
                    edge.labels.iter().for_each(|label| frontier[*label] = Some(*id));
                }
            }
        }
        let reached_from = |function: FunctionId| {
            catalogue.reach(function).functions.iter().filter_map(|id| program.declaration(*id))
        };
        let mut searched: Vec<_> = search.effort.iter().collect();
        searched.sort_by_key(|(_, effort)| **effort);
        let searched_from = searched
            .into_iter()
            .flat_map(|(from, _)| reached_from(*from).map(|function| (function, *from)))
            .collect();
        let mut unsupported = BTreeMap::new();
        for (site, (what, entry)) in &search.board.unsupported {
            let reason = format!(
                "runs stop at line {}, where chaski cannot model {what}",
                program.location(*site).line
            );
            for function in reached_from(*entry) {
                unsupported.entry(function).or_insert_with(|| reason.clone());
            }
        }
        Self { program, catalogue, search, frontier, searched_from, unsupported }
    }

    pub fn status(&self, objective: &Objective) -> Status {
        let (cause, reason) = self.cause(objective);
        Status::Unknown { cause, reason }
    }

    fn cause(&self, objective: &Objective) -> (Cause, String) {
        let board = &self.search.board;
        let name = &self.program.unit().functions[objective.function].name;
        if objective.met_by.is_empty() {
            let reason =
                "that is beyond the limit of this criterion; split the decision or the function";
            return (Cause::Unsupported, reason.to_owned());
        }
        if objective.witness(|label| board.standings.labels[label].is_some()).is_some() {
            return (
                Cause::Unsupported,
                "the interpreter reached it, but no native run confirmed that".to_owned(),
            );
        }
        if !self.search.reachable.contains(&objective.function) {
            return (
                Cause::Budget,
                format!("no entry point calls `{name}`; name it with -f to test it directly"),
            );
        }
        let Some(&from) = self.searched_from.get(&objective.function) else {
            return match self.program.can_enter(objective.function) {
                true => (
                    Cause::Budget,
                    format!("the budget ran out before `{name}` had its turn; raise --time"),
                ),
                false => (
                    Cause::ObjectCreation,
                    format!(
                        "no arguments can be made up for `{name}`, and no function that calls it was searched"
                    ),
                ),
            };
        };
        let mut labels = objective
            .met_by
            .iter()
            .flatten()
            .filter(|label| board.standings.labels[**label].is_none());
        let is_conditional = labels.clone().any(|label| self.catalogue.is_conditional(*label));
        let edge = labels.find_map(|label| self.frontier[*label]);
        if let Some(reason) = self
            .unsupported
            .get(&objective.function)
            .filter(|_| edge.is_none_or(|edge| board.is_taken[edge]))
        {
            return (Cause::Unsupported, reason.clone());
        }
        let (cause, reason) = match edge
            .map(|edge| (board.is_taken[edge], board.obstacles.get(&edge)))
        {
            _ if self.search.exhausted.contains(&from) => (
                Cause::Solver,
                "no path that was explored allows it, and none is left; it may be dead code, but that is not proved",
            ),
            Some((true, _)) | None if is_conditional => match self.search.effort[&from] {
                ..FAIR_EFFORT => (Cause::Budget, HARDLY_TRIED),
                _ => (
                    Cause::Explosion,
                    "no run got here with the values that it asks for; they may be impossible, or need a path that was not tried",
                ),
            },
            Some((true, _)) => (
                Cause::ObjectCreation,
                "every run that got here went on to read uninitialised memory, to depend on addresses, or to exceed a limit",
            ),
            Some((_, Some(Obstacle::TooHard))) => {
                (Cause::Solver, "the solver gave up on its condition; raise --time")
            }
            _ if self.search.effort[&from] < FAIR_EFFORT => (Cause::Budget, HARDLY_TRIED),
            Some((_, Some(Obstacle::Contradiction))) => (
                Cause::Explosion,
                "every path to it that was tried contradicts it; it may be dead code, or need a path that was not tried",
            ),
            Some((_, Some(Obstacle::Divergence))) => (
                Cause::Solver,
                "the inputs that the solver found took another path, as the condition depends on what it cannot see",
            ),
            Some((_, None)) if self.has_stubs(from) => (
                Cause::Environment,
                "its condition depended on no input or stub's answer in any run",
            ),
            Some((_, None)) => (
                Cause::ObjectCreation,
                "its condition depended on no input in any run; it may need another shape of input or sequence of calls",
            ),
            None => (
                Cause::Explosion,
                "no run got as far as its branch; see the unknown objectives before it",
            ),
        };
        (cause, reason.to_owned())
    }

    fn has_stubs(&self, function: FunctionId) -> bool {
        self.catalogue.reach(function).functions.iter().any(|id| self.program.is_stub(*id))
    }
}
