//! What the chain is asked, and what it answers.

use std::time::Instant;

use crate::{Assignment, Term};

/// Can `goal` hold together with every condition of `path`?
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub path: &'a [Term],
    pub goal: Term,
    /// Where to start from. It should satisfy `path`; the parts that it fails are solved as well.
    pub current: &'a Assignment,
    /// The variables to decide before all others, such as those that give an input its shape.
    pub first: &'a [Term],
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// 0 is about 50 ms of SMT solving, and each level is 4 times more. It is counted in the
    /// solver's own steps, so that answers do not depend on the machine.
    pub level: u8,
    /// When the solver is killed, whatever the level.
    pub deadline: Option<Instant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Values for the variables that the goal is tied to. With `current` for all the others, they
    /// satisfy the goal and the whole path.
    Sat(Assignment),
    Unsat,
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub queries: u64,
    /// The queries that went to the SMT solver.
    pub smt_queries: u64,
    /// Those of them on which it did not start, crashed, hung or made no sense.
    pub smt_failures: u64,
    /// A deterministic estimate of the time spent, in microseconds.
    pub work: u64,
}
