//! The trait of the chain's links. Each answers what it can, and hands the rest to the next.

use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::tape::Tape;
use crate::{Answer, Counts, Effort, Query, Term, Terms};

/// About how many operations of a tape are evaluated in a microsecond.
pub(crate) const STEPS_PER_MICROSECOND: u64 = 64;

pub(crate) trait Solver {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer;

    /// Drops all that refers to terms, here and further down the chain.
    fn forget(&mut self);
}

/// The end of a chain, which knows nothing.
impl Solver for () {
    fn solve(&mut self, _: &mut Context, _: &Problem) -> Answer {
        Answer::Unknown
    }

    fn forget(&mut self) {}
}

pub(crate) struct Context<'a> {
    pub terms: &'a mut Terms,
    pub counts: &'a mut Counts,
    pub cancel: &'a AtomicBool,
}

impl<'a> Context<'a> {
    /// Accounts for `steps` small operations.
    pub fn charge(&mut self, steps: u64) {
        self.counts.work += steps / STEPS_PER_MICROSECOND;
    }

    pub fn must_stop(&self, effort: Effort) -> bool {
        self.stop_test(effort)()
    }

    /// [`Context::must_stop`], for those who cannot keep the context borrowed.
    pub fn stop_test(&self, effort: Effort) -> impl Fn() -> bool + use<'a> {
        let cancel = self.cancel;
        move || {
            cancel.load(Ordering::Relaxed)
                || effort.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        }
    }
}

/// A query on its way down the chain. The links that leave it unchanged share one tape.
pub(crate) struct Problem<'a> {
    query: Query<'a>,
    tape: OnceCell<Tape>,
}

impl<'a> Problem<'a> {
    pub fn new(query: Query<'a>) -> Self {
        Self { query, tape: OnceCell::new() }
    }

    pub fn with_path(&self, path: &'a [Term]) -> Self {
        Self::new(Query { path, ..self.query })
    }

    /// The goal, then the path, as the tape's conditions.
    pub fn tape(&self, context: &mut Context) -> &Tape {
        self.tape.get_or_init(|| {
            let mut tape = Tape::default();
            for &condition in [self.goal].iter().chain(self.path) {
                tape.push(context.terms, condition);
            }
            context.charge(tape.cost_of_building(0));
            tape
        })
    }
}

impl<'a> Deref for Problem<'a> {
    type Target = Query<'a>;

    fn deref(&self) -> &Query<'a> {
        &self.query
    }
}
