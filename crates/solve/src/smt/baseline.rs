//! The SMT solver with less help, to measure the chain against.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Backend, Smt};
use crate::solver::{Context, Problem, Solver};
use crate::{Answer, Chain, Counts, Query, Terms};

impl Backend {
    /// Hands each query to the solver as it is.
    pub fn alone(
        &self,
        cancel: Arc<AtomicBool>,
    ) -> impl FnMut(&mut Terms, &Query) -> Answer + use<> {
        let mut smt = Smt::new(self);
        move |terms, query| {
            smt.forget();
            let mut context = Context { terms, counts: &mut Counts::default(), cancel: &cancel };
            smt.solve(&mut context, &Problem::new(*query))
        }
    }

    /// A chain that splits and caches queries, but leaves all searching to the solver.
    pub fn behind_cache(&self, cancel: Arc<AtomicBool>) -> Chain {
        Chain::around(Smt::new(self), cancel)
    }
}
