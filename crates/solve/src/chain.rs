//! The solvers, stacked from the cheapest to the dearest.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::cache::Cache;
use crate::concrete::Concrete;
use crate::propagate::{Glance, Propagate};
use crate::query::{Answer, Counts, Query};
use crate::shrink::Shrink;
use crate::simplify::Simplify;
use crate::smt::{Backend, Smt};
use crate::solver::{Context, Problem, Solver};
use crate::split::Split;
use crate::subsume::Subsume;
use crate::terms::Terms;
use crate::verify::Verify;

/// Answers queries about the terms of one [`Terms`].
pub struct Chain {
    solver: Box<dyn Solver + Send>,
    cancel: Arc<AtomicBool>,
    counts: Counts,
}

impl Chain {
    /// The SMT solver starts when it is first needed, and is stopped when `cancel` is set.
    pub fn new(backend: &Backend, cancel: Arc<AtomicBool>) -> Self {
        Self::ending_in(Propagate::before(Smt::new(backend)), cancel)
    }

    /// A chain that searches for longer where [`Chain::new`] would turn to the SMT solver.
    pub fn without_smt(cancel: Arc<AtomicBool>) -> Self {
        Self::ending_in(Propagate::last(), cancel)
    }

    fn ending_in(last: impl Solver + Send + 'static, cancel: Arc<AtomicBool>) -> Self {
        Self::around(Glance(Concrete(last)), cancel)
    }

    /// Adds the links that search nothing, but reduce queries and tidy answers.
    pub(crate) fn around(solver: impl Solver + Send + 'static, cancel: Arc<AtomicBool>) -> Self {
        let solver = Cache::new(solver);
        let solver = Shrink(solver);
        let solver = Subsume(solver);
        let solver = Verify(solver);
        let solver = Split::new(solver);
        let solver = Simplify(solver);
        Self { solver: Box::new(solver), cancel, counts: Counts::default() }
    }

    pub fn solve(&mut self, terms: &mut Terms, query: &Query) -> Answer {
        self.counts.queries += 1;
        self.counts.work += 1;
        let mut context = Context { terms, counts: &mut self.counts, cancel: &self.cancel };
        self.solver.solve(&mut context, &Problem::new(*query))
    }

    /// Drops all that refers to terms. Call it before using the chain with another [`Terms`].
    pub fn forget(&mut self) {
        self.solver.forget();
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }
}
