//! Constraint propagation and labelling over the shared domains, after InKa and Euclide.
//!
//! A refutation here becomes a proof that code is dead. So a propagator removes only values that no
//! solution has, running out of budget only leaves domains wider, and a model is accepted only by
//! evaluation.

mod branching;
mod candidate;
mod differences;
mod ite;
mod network;
mod overflow;
mod queue;
mod relations;
mod relaxation;
mod search;
mod steps;
mod store;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::domain::Values;
use crate::solver::{Context, Problem, Solver};
use crate::tape::Tape;
use crate::{Answer, Term, Terms};
use network::Network;
use relaxation::Relaxation;
use search::Search;
use store::{Outcome, Store};

/// Each level of effort is four times the one before, up to this one.
const MAX_LEVEL: u8 = 7;
/// How many times more the search may spend when no SMT solver comes after it.
const BOOST_WHEN_LAST: u64 = 16;
/// The SMT solver is told the bounds of variables wider than this.
const MAX_UNHINTED_WIDTH: u8 = 8;

/// At least the values that each of the terms `of` has where all `conditions` hold, found by
/// propagation alone. `None` if they cannot all hold.
pub fn ranges(terms: &Terms, conditions: &[Term], of: &[Term]) -> Option<Vec<Values>> {
    let mut tape = Tape::default();
    for &term in conditions.iter().chain(of) {
        tape.push(terms, term);
    }
    let asked = tape.conditions.split_off(conditions.len());
    let network = Network::new(&tape);
    let mut store = Store::new(&network, BOOST_WHEN_LAST * budget(&tape), &|| false);
    let allowance = store.limit;
    settle(&mut store, allowance).ok()?;
    Some(asked.into_iter().map(|slot| *store.domain(slot)).collect())
}

/// The work allowed at effort level 0: about what an SMT solver takes for an easy problem.
fn budget(tape: &Tape) -> u64 {
    100_000 + 1_000 * tape.steps.len() as u64
}

/// Propagates the conditions, then tries differences and choices for about `allowance` steps.
fn settle(store: &mut Store, allowance: u64) -> Outcome {
    store.require_conditions()?;
    let end = store.spent + allowance;
    loop {
        let mark = store.mark();
        differences::propagate(store)?;
        ite::try_all(store, end.saturating_sub(store.spent))?;
        if store.spent >= end || store.is_exhausted() || !store.has_advanced_since(mark) {
            return Ok(());
        }
    }
}

/// Propagation and a few decisions, which is all that most queries of a concolic run need.
pub(crate) struct Glance<Next>(pub Next);

impl<Next: Solver> Solver for Glance<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let network = Network::new(problem.tape(context));
        let must_stop = context.stop_test(problem.effort);
        let mut store = Store::new(&network, budget(network.tape) / 8, &must_stop);
        let answer = match store.require_conditions() {
            Ok(()) => Search::new(&mut store, problem, None).run(context),
            Err(_) => Answer::Unsat,
        };
        context.charge(store.spent);
        if answer == Answer::Unknown { self.0.solve(context, problem) } else { answer }
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

/// The whole solver. What defeats it goes on with the bounds that were found before labelling.
pub(crate) struct Propagate<Next> {
    next: Next,
    is_last: bool,
    /// By a problem's hash, the highest level at which it was tried in vain.
    too_hard: FxHashMap<u64, u8>,
}

impl<Next> Propagate<Next> {
    pub fn before(next: Next) -> Self {
        Self { next, is_last: false, too_hard: FxHashMap::default() }
    }
}

impl Propagate<()> {
    pub fn last() -> Self {
        Self { is_last: true, ..Self::before(()) }
    }
}

impl<Next: Solver> Solver for Propagate<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let must_stop = context.stop_test(problem.effort);
        if must_stop() {
            return Answer::Unknown;
        }
        let level = problem.effort.level.min(MAX_LEVEL);
        let network = Network::new(problem.tape(context));
        let boost = if self.is_last { BOOST_WHEN_LAST } else { 1 };
        let key = FxBuildHasher.hash_one((problem.goal, problem.path));
        let is_new = self.too_hard.get(&key).is_none_or(|&tried| tried < level);

        // The bounds must not depend on the level, or the next link would not know the problem again.
        let mut store = Store::new(&network, boost * budget(network.tape), &must_stop);
        let allowance = store.limit / 4;
        let settled = settle(&mut store, allowance);
        let bounds = variable_bounds(&store);
        store.limit <<= 2 * level;
        let answer = match settled {
            Err(_) => Answer::Unsat,
            Ok(()) if is_new => {
                let relaxation = Relaxation::for_tape(network.tape);
                Search::new(&mut store, problem, relaxation).run(context)
            }
            Ok(()) => Answer::Unknown,
        };
        context.charge(store.spent);
        if answer != Answer::Unknown || must_stop() {
            return answer;
        }
        if is_new {
            self.too_hard.insert(key, level);
        }
        if self.is_last || bounds.is_empty() {
            return self.next.solve(context, problem);
        }
        let mut path = problem.path.to_vec();
        path.extend(bounds.iter().map(|(term, values)| context.terms.within(*term, values)));
        self.next.solve(context, &problem.with_path(&path))
    }

    fn forget(&mut self) {
        self.too_hard.clear();
        self.next.forget();
    }
}

fn variable_bounds(store: &Store) -> Vec<(Term, Values)> {
    let tape = store.tape();
    let inputs = tape.inputs.iter().filter(|input| input.width > MAX_UNHINTED_WIDTH);
    let bounds = inputs.map(|input| (tape.steps[input.slot].term, *store.domain(input.slot)));
    bounds.filter(|(_, values)| !values.is_any()).collect()
}
