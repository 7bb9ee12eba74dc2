//! The values that each step of a tape may still have, with a trail to go back on.
//!
//! Every operation is total, so the constraint of a step holds on every path, whether or not a
//! choice selects it. The one invariant: no solution has a value outside its slot's domain.

use super::network::Network;
use super::queue::{Priority, Queue};
use super::{ite, steps};
use crate::domain::Values;
use crate::tape::{Slot, Tape};
use crate::terms::Shape;

/// How often a domain may change in one fixpoint before only large changes are passed on.
/// `x < y && y < x` would otherwise take a turn for every value.
const FREE_CHANGES: u8 = 6;

/// The work between two looks at the clock.
const STEPS_PER_LOOK: u64 = 20_000;

/// The domains have no solution.
#[derive(Debug)]
pub(super) struct Conflict;

pub(super) type Outcome<T = ()> = Result<T, Conflict>;

pub(super) struct Store<'a> {
    pub network: &'a Network<'a>,
    domains: Vec<Values>,
    trail: Vec<(Slot, Values)>,
    queue: Queue,
    running: Option<usize>,
    /// For each slot, the latest fixpoint in which it changed, and how often.
    changes: Vec<(u32, u8)>,
    fixpoints: u32,
    /// Whether the latest fixpoint was cut short because it converged slowly.
    pub is_slow: bool,
    /// Counted as [`Context::charge`](crate::solver::Context::charge) does.
    pub spent: u64,
    pub limit: u64,
    /// Once this says so, the limit drops to 0.
    must_stop: &'a dyn Fn() -> bool,
    next_look: u64,
}

impl<'a> Store<'a> {
    /// The values that the steps can have, before any condition is required.
    pub fn new(network: &'a Network<'a>, limit: u64, must_stop: &'a dyn Fn() -> bool) -> Self {
        let length = network.tape.steps.len();
        let mut store = Self {
            network,
            domains: Vec::with_capacity(length),
            trail: Vec::new(),
            queue: Queue::new(length + network.globals.len()),
            running: None,
            changes: vec![(0, 0); length],
            fixpoints: 0,
            is_slow: false,
            spent: 4 * length as u64,
            limit,
            must_stop,
            next_look: STEPS_PER_LOOK,
        };
        for slot in 0..length {
            let image = steps::image(&mut store, slot);
            store.domains.push(image);
        }
        store
    }

    pub fn tape(&self) -> &'a Tape {
        self.network.tape
    }

    pub fn domains(&self) -> &[Values] {
        &self.domains
    }

    pub fn domain(&self, slot: Slot) -> &Values {
        &self.domains[slot]
    }

    pub fn is_fixed(&self, slot: Slot) -> bool {
        self.domains[slot].as_constant().is_some()
    }

    /// Whether a condition is entailed or refuted.
    pub fn truth(&self, slot: Slot) -> Option<bool> {
        self.domains[slot].as_constant().map(|bit| bit == 1)
    }

    pub fn is_exhausted(&mut self) -> bool {
        if self.spent >= self.next_look {
            self.next_look = self.spent + STEPS_PER_LOOK;
            if (self.must_stop)() {
                self.limit = 0;
            }
        }
        self.spent >= self.limit
    }

    pub fn decide(&mut self, condition: Slot, holds: bool) -> Outcome {
        self.restrict(condition, &Values::exactly(holds.into(), 1))
    }

    /// Removes what lies outside `values`, and wakes those that it concerns.
    pub fn restrict(&mut self, slot: Slot, values: &Values) -> Outcome {
        let old = &self.domains[slot];
        self.spent += 1;
        if values == old {
            return Ok(());
        }
        let new = old.meet(values).ok_or(Conflict)?;
        if new.includes(old) {
            return Ok(());
        }
        let (fixpoint, count) = &mut self.changes[slot];
        *count = if *fixpoint == self.fixpoints { count.saturating_add(1) } else { 1 };
        *fixpoint = self.fixpoints;
        let is_news = *count <= FREE_CHANGES || is_much_smaller(&new, old);
        self.trail.push((slot, std::mem::replace(&mut self.domains[slot], new)));
        self.spent += 6;
        if is_news {
            self.wake(slot);
        } else {
            self.is_slow = true;
        }
        Ok(())
    }

    fn wake(&mut self, slot: Slot) {
        if self.running != Some(slot) {
            self.schedule(slot);
        }
        let watchers = self.network.watchers(slot);
        self.spent += watchers.len() as u64 / 2;
        for &watcher in watchers {
            self.schedule(watcher as usize);
        }
    }

    fn schedule(&mut self, propagator: usize) {
        let is_deferred = match self.tape().steps.get(propagator).map(|step| step.shape) {
            Some(Shape::Constant(_) | Shape::Variable(_)) => return,
            Some(Shape::Ite(condition, ..)) => !self.is_fixed(condition),
            Some(Shape::Apply(operator, ..)) => {
                operator.is_predicate() && !self.is_fixed(propagator)
            }
            Some(_) => false,
            None => true,
        };
        self.queue.push(propagator, if is_deferred { Priority::Low } else { Priority::High });
    }

    /// Requires every condition of the tape, and propagates.
    pub fn require_conditions(&mut self) -> Outcome {
        self.tape().conditions.iter().try_for_each(|&condition| self.decide(condition, true))?;
        self.propagate()
    }

    /// Runs the propagators until none has news, or the budget is spent.
    pub fn propagate(&mut self) -> Outcome {
        self.fixpoints = self.fixpoints.wrapping_add(1);
        self.is_slow = false;
        let mut outcome = Ok(());
        while outcome.is_ok()
            && !self.is_exhausted()
            && let Some(propagator) = self.queue.pop()
        {
            self.running = Some(propagator);
            outcome = self.run(propagator);
        }
        self.running = None;
        outcome
    }

    fn run(&mut self, propagator: usize) -> Outcome {
        let (network, steps) = (self.network, &self.tape().steps);
        match steps.get(propagator).map(|step| step.shape) {
            Some(Shape::Ite(condition, a, b)) => ite::propagate(self, propagator, condition, a, b),
            Some(_) => steps::propagate(self, propagator),
            None => network.globals[propagator - steps.len()].propagate(self),
        }
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Each change since `mark`: the slot, and its domain before.
    pub fn changes_since(&self, mark: usize) -> &[(Slot, Values)] {
        &self.trail[mark..]
    }

    /// Whether some domain has shrunk by a good part since `mark`.
    pub fn has_advanced_since(&self, mark: usize) -> bool {
        self.trail[mark..].iter().any(|(slot, old)| is_much_smaller(&self.domains[*slot], old))
    }

    pub fn undo(&mut self, mark: usize) {
        self.queue.clear();
        self.spent += (self.trail.len() - mark) as u64;
        for (slot, old) in self.trail.drain(mark..).rev() {
            self.domains[slot] = old;
        }
    }
}

fn is_much_smaller(new: &Values, old: &Values) -> bool {
    let (new, old) = (new.spread(), old.spread());
    new < old - old / 8
}
