//! What a search of one unit found, and the trait through which it shows its progress.

use std::collections::BTreeMap;

use crate::IndexVec;
use crate::case::TestCase;
use crate::fault::Fault;
use crate::insight::Insight;
use crate::objective::{ObjectiveId, Status};
use crate::test::Test;
use crate::unit::FunctionId;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub statuses: IndexVec<ObjectiveId, Status>,
    /// For each of an objective's labels, the place in `tests` of the best one that fires it.
    pub witnesses: IndexVec<ObjectiveId, Vec<Option<usize>>>,
    /// Tests and reproducers by name, all confirmed together in one native build.
    pub tests: Vec<(String, Test)>,
    /// One for each kind and place.
    pub faults: Vec<FoundFault>,
    pub guesses: Vec<Guess>,
    /// Why tests were dropped after their native run disagreed with the interpreter.
    pub dropped: Vec<String>,
    /// The objectives that were proved uncoverable, and that a test then met. Each is a defect of ours.
    pub contradictions: Vec<ObjectiveId>,
    /// For a search that stops at once: the least and the most that each integer parameter can be
    /// in a call that meets its goal.
    pub ranges: Vec<(String, i128, i128)>,
    pub insight: Insight,
    pub stats: Stats,
    pub progress: Progress,
}

/// What one search hands on to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// The inputs of the suite. Each stays a test for as long as it adds something.
    pub tests: Vec<TestCase>,
    /// Other inputs that are worth starting from.
    pub leads: Vec<TestCase>,
    /// The work that each function has had, in steps.
    pub effort: BTreeMap<FunctionId, u64>,
    /// How many searches there have been.
    pub searches: u64,
}

#[derive(Clone, Debug)]
pub struct FoundFault {
    pub fault: Fault,
    /// The entry point that leads to it.
    pub function: FunctionId,
    /// It needs only scalar arguments, buffers of a documented size and public calls, and a native
    /// run has shown it.
    pub certain: bool,
    /// The reproducer. There is none for a fault that the sanitizers cannot see.
    pub test: Option<String>,
}

/// Something that was assumed about inputs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guess {
    /// The function or struct that it is about.
    pub owner: String,
    /// Such as "`buf` holds `len` elements".
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub runs: u64,
    pub paths: u64,
    pub solver_queries: u64,
    pub smt_queries: u64,
    pub seconds: f64,
}

impl std::ops::AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.paths += other.paths;
        self.solver_queries += other.solver_queries;
        self.smt_queries += other.smt_queries;
        self.seconds += other.seconds;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Searching,
    Minimising,
    Confirming,
}

/// Hears how a search is going.
pub trait Observer: Sync {
    /// `reached` of the unit's `total` objectives have a candidate test so far.
    fn progress(&self, phase: Phase, reached: usize, total: usize);

    /// After each short task: the inputs, if any, that are now the best for a label.
    fn found(&self, cases: &[&TestCase]);
}
