//! The last resort: an SMT solver, as a child process that speaks SMT-LIB.

mod backend;
mod baseline;
mod dialect;
mod floats;
mod process;
mod reply;
mod script;
mod session;
mod size;

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Answer;
use crate::solver::{Context, Problem, Solver};
pub use backend::{Backend, Error};
use process::Patience;
pub use script::smt_lib;
use session::Session;

/// What effort level 0 allows, in z3's own steps and in the gates of [`size`].
const BASE_STEPS: u64 = 200_000;
const BASE_GATES: u64 = 30_000;
/// z3 counts its steps in 32 bits.
const MAX_LEVEL: u8 = 7;
/// z3 does not count all that it does. It is taken to hang after this, plus `STEP_ALLOWANCE`
/// for each step allowed.
const BASE_ALLOWANCE: Duration = Duration::from_secs(10);
const STEP_ALLOWANCE: Duration = Duration::from_micros(10);

pub(crate) struct Smt {
    backend: Backend,
    session: Option<Session>,
    /// By a problem's hash, the highest level at which it was tried in vain.
    too_hard: FxHashMap<u64, u8>,
}

impl Smt {
    pub fn new(backend: &Backend) -> Self {
        Self { backend: backend.clone(), session: None, too_hard: FxHashMap::default() }
    }

    /// `None` if the solver failed or was stopped, in which case the next query gets a new one.
    fn ask(&mut self, context: &mut Context, problem: &Problem, level: u8) -> Option<Answer> {
        let steps = BASE_STEPS << (2 * level);
        let hung = Instant::now() + BASE_ALLOWANCE + STEP_ALLOWANCE * steps as u32;
        let until = problem.effort.deadline.map_or(hung, |deadline| deadline.min(hung));
        let patience = Patience { until, cancel: context.cancel };

        let mut session = self.session.take().or_else(|| Session::start(&self.backend))?;
        let before = session.steps;
        let answer = session.solve(problem.tape(context), steps, patience);
        context.counts.work += if answer.is_some() { session.steps - before } else { steps } / 4;
        if answer.is_some() && session.is_fit_for_more() {
            self.session = Some(session);
        }
        answer
    }
}

impl Solver for Smt {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let level = problem.effort.level.min(MAX_LEVEL);
        let key = FxBuildHasher.hash_one((problem.goal, problem.path));
        let gates = size::gates(problem.tape(context));
        if gates > BASE_GATES << (2 * level)
            || !self.backend.dialect.understands(problem.tape(context))
            || self.too_hard.get(&key).is_some_and(|&tried| tried >= level)
            || context.must_stop(problem.effort)
        {
            return Answer::Unknown;
        }
        context.counts.smt_queries += 1;
        context.counts.work += 500 + 2 * gates;
        match self.ask(context, problem, level) {
            Some(Answer::Unknown) => {}
            Some(answer) => return answer,
            None if context.must_stop(problem.effort) => return Answer::Unknown,
            None => context.counts.smt_failures += 1,
        }
        self.too_hard.insert(key, level);
        Answer::Unknown
    }

    fn forget(&mut self) {
        self.too_hard.clear();
    }
}
