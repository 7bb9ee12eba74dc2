//! One worker's solver, and the account of what its task has spent.

mod comparison;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use chaski_model::findings::Stats;
use chaski_solve::{Answer, Assignment, Chain, Effort, Query, Term, Terms};

use crate::Settings;
use comparison::Comparison;

pub const STEPS_PER_MICROSECOND: u64 = 60;

const TIME_AT_LEAST_EFFORT: Duration = Duration::from_millis(120);

/// When a task must end.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub steps: u64,
    pub deadline: Option<Instant>,
}

pub struct Desk<'a> {
    chain: Chain,
    comparison: Option<Comparison>,
    cancel: &'a AtomicBool,
    pub stats: Stats,
    pub allowance: Allowance,
    pub spent: u64,
    /// As [`Query::first`], until the terms are forgotten.
    pub first: Vec<Term>,
    /// The clock is read only when `spent` passes this.
    next_look_at_clock: u64,
}

impl<'a> Desk<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let cancel = Arc::clone(&settings.cancel);
        Self {
            chain: match &settings.solver {
                Some(backend) => Chain::new(backend, cancel),
                None => Chain::without_smt(cancel),
            },
            comparison: Comparison::if_wanted(settings),
            cancel: &settings.cancel,
            stats: Stats::default(),
            allowance: Allowance { steps: 0, deadline: None },
            spent: 0,
            first: Vec::new(),
            next_look_at_clock: 0,
        }
    }

    pub fn begin_task(&mut self, allowance: Allowance) {
        (self.allowance, self.stats) = (allowance, Stats::default());
        (self.spent, self.next_look_at_clock) = (0, 0);
    }

    /// Whether the task may go on.
    pub fn has_allowance(&mut self) -> bool {
        const STEPS_BETWEEN_LOOKS: u64 = 50_000;
        if self.spent >= self.next_look_at_clock {
            self.next_look_at_clock = self.spent + STEPS_BETWEEN_LOOKS;
            if self.is_out_of_time() {
                self.allowance.steps = 0;
            }
        }
        self.spent < self.allowance.steps
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.is_cancelled()
            || self.allowance.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The solver's own count of its work misses some, so a budget in time also gets a clock.
    fn effort(&self, level: u8) -> Effort {
        let patience = TIME_AT_LEAST_EFFORT * 4u32.pow(level.into());
        Effort {
            level,
            deadline: self
                .allowance
                .deadline
                .map(|deadline| deadline.min(Instant::now() + patience)),
        }
    }

    pub fn solve(
        &mut self,
        terms: &mut Terms,
        path: &[Term],
        goal: Term,
        current: &Assignment,
        effort: u8,
    ) -> Answer {
        let query = Query { path, goal, current, first: &self.first, effort: self.effort(effort) };
        let (before, start) = (self.chain.counts(), Instant::now());
        let answer = self.chain.solve(terms, &query);
        let after = self.chain.counts();
        if let Some(comparison) = &mut self.comparison {
            let calls = after.smt_queries - before.smt_queries;
            comparison.add(terms, &query, (&answer, start.elapsed()), calls);
        }
        self.spent += STEPS_PER_MICROSECOND * (after.work - before.work);
        self.stats.solver_queries += after.queries - before.queries;
        self.stats.smt_queries += after.smt_queries - before.smt_queries;
        answer
    }

    /// Readies the solver for other terms.
    pub fn forget_terms(&mut self) {
        self.chain.forget();
        self.comparison.iter_mut().for_each(Comparison::forget);
        self.first.clear();
    }
}
