//! Seeded property tests, against naive evaluation, brute force and z3.

mod chain;
pub(crate) mod graph;
mod process;
mod propagate;
mod rewrites;
mod smt;
mod terms;

use std::sync::Arc;

use chaski_model::scalar::Operator;

use crate::smt::Smt;
use crate::{Answer, Assignment, Backend, Chain, Effort, Query, Term, Terms, Variable};

fn z3() -> Backend {
    Backend::find().unwrap_or_else(|error| panic!("{error}"))
}

/// Terms and a chain, with short ways to use them.
struct Bench {
    terms: Terms,
    chain: Chain,
    current: Assignment,
    effort: Effort,
}

impl Bench {
    fn new(chain: Chain) -> Self {
        let (current, effort) = Default::default();
        Self { terms: Terms::new(), chain, current, effort }
    }

    fn with_z3() -> Self {
        Self::new(Chain::new(&z3(), Arc::default()))
    }

    /// No link searches before z3 does.
    fn with_z3_alone() -> Self {
        Self::new(Chain::around(Smt::new(&z3()), Arc::default()))
    }

    fn without_smt() -> Self {
        Self::new(Chain::without_smt(Arc::default()))
    }

    fn variables<const N: usize>(&mut self, width: u8) -> [Term; N] {
        std::array::from_fn(|key| self.terms.variable(Variable(key as u64), width))
    }

    fn op(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        self.terms.binary(operator, a, b)
    }

    fn op_constant(&mut self, operator: Operator, a: Term, b: i128) -> Term {
        let b = self.terms.constant(b as u128, self.terms.width(a));
        self.op(operator, a, b)
    }

    fn convert(&mut self, operator: Operator, a: Term, to: u8) -> Term {
        self.terms.apply(operator, to, a, a)
    }

    fn solve(&mut self, path: &[Term], goal: Term) -> Answer {
        let query = Query { path, goal, current: &self.current, first: &[], effort: self.effort };
        self.chain.solve(&mut self.terms, &query)
    }

    /// The values of `terms` in a model, which must exist.
    #[track_caller]
    fn model<const N: usize>(&mut self, path: &[Term], goal: Term, terms: [Term; N]) -> [u128; N] {
        let Answer::Sat(changes) = self.solve(path, goal) else { panic!("no model") };
        let mut model = self.current.clone();
        model.update(&changes);
        assert!(path.iter().chain([&goal]).all(|&term| self.terms.evaluate(term, &model) == 1));
        terms.map(|term| self.terms.evaluate(term, &model))
    }
}
