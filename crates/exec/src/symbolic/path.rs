//! The path condition of a run, and the places where another input would have gone another way.

use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_solve::{Assignment, Term};
use rustc_hash::FxHashSet;

use super::{Reason, Symbolic};
use crate::code::{EdgeId, Site, SwitchTable};

const MAX_CONDITIONS: usize = 3000;
const MAX_FORKS: usize = 8000;

/// After this many visits to one site, only each power of two offers a fork.
const EVERY_VISIT_UP_TO: u32 = 80;

pub struct Path {
    /// All hold for `inputs`.
    pub conditions: Vec<Term>,
    pub forks: Vec<Fork>,
    pub inputs: Assignment,
    /// Nothing was concretised or left out, so the forks are all the ways to leave this path.
    pub is_exact: bool,
    known: FxHashSet<Term>,
}

impl Default for Path {
    fn default() -> Self {
        Self {
            conditions: Vec::new(),
            forks: Vec::new(),
            inputs: Assignment::default(),
            is_exact: true,
            known: FxHashSet::default(),
        }
    }
}

impl Path {
    pub(super) fn clear(&mut self) {
        self.conditions.clear();
        self.forks.clear();
        self.inputs.clear();
        self.known.clear();
        self.is_exact = true;
    }
}

/// An input that meets the first `prefix` conditions and `goal` achieves `aim`.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub prefix: u32,
    pub goal: Term,
    pub aim: Aim,
    pub site: Site,
    pub context: Site,
    /// How many choices this site had made before, in this context.
    pub visit: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    Edge(EdgeId),
    /// A side query: the path goes on as it did, whether or not the label fires.
    Label(LabelId),
    Cause(FaultKind),
    /// Get past the fault that ended this run.
    Avoid,
    /// Use another function or object than this run did.
    Elsewhere,
}

impl Symbolic<'_> {
    fn visit(&mut self) -> u32 {
        let visits = self.visits.entry((self.site, self.context)).or_default();
        *visits += 1;
        *visits - 1
    }

    fn fork(&mut self, goal: Term, aim: Aim, visit: u32) {
        if self.terms.as_constant(goal) == Some(0) {
            return;
        }
        if visit > EVERY_VISIT_UP_TO && !visit.is_power_of_two() && aim != Aim::Avoid
            || self.path.forks.len() >= MAX_FORKS
        {
            self.path.is_exact = false;
            return;
        }
        let prefix = self.path.conditions.len() as u32;
        self.path.forks.push(Fork {
            prefix,
            goal,
            aim,
            site: self.site,
            context: self.context,
            visit,
        });
    }

    fn is_settled(&self, condition: Term) -> bool {
        self.terms.as_constant(condition).is_some() || self.path.known.contains(&condition)
    }

    pub(super) fn assume(&mut self, condition: Term, reason: Reason) {
        if !self.is_settled(condition) {
            self.path.known.insert(condition);
            self.path.conditions.push(condition);
            let is_past_bounds = self.log.as_mut().is_some_and(|log| {
                log.add(reason, (self.site, self.context));
                log.bounds.end_shadowing && log.cut.is_some()
            });
            if is_past_bounds || self.path.conditions.len() >= MAX_CONDITIONS {
                self.give_up();
            }
        }
    }

    /// Offers a fork that adds nothing to the path.
    pub(super) fn aside(&mut self, goal: Term, aim: Aim) {
        let visit = self.visit();
        self.fork(goal, aim, visit);
    }

    /// Records that `condition` was `is_true`, and what its other value would achieve.
    pub(super) fn decide(&mut self, condition: Term, is_true: bool, otherwise: Option<Aim>) {
        let reason = if otherwise == Some(Aim::Elsewhere) { Reason::Pick } else { Reason::Check };
        self.choose(condition, is_true, reason, otherwise);
    }

    /// Records a branch whose true edge is `edge`.
    pub(super) fn branch(&mut self, condition: Term, is_true: bool, edge: EdgeId) {
        let [taken, other] = [!is_true, is_true].map(|is_false| edge + usize::from(is_false));
        self.choose(condition, is_true, Reason::Edge(taken), Some(Aim::Edge(other)));
    }

    fn choose(&mut self, condition: Term, is_true: bool, reason: Reason, otherwise: Option<Aim>) {
        let negation = self.terms.not(condition);
        let (held, failed) = if is_true { (condition, negation) } else { (negation, condition) };
        if !self.is_settled(held) {
            if let Some(aim) = otherwise {
                self.aside(failed, aim);
            }
            self.assume(held, reason);
        }
    }

    /// Records a check that faults unless `condition` holds.
    pub(super) fn check(&mut self, condition: Term, holds: bool, fault: FaultKind) {
        self.decide(condition, holds, Some(if holds { Aim::Cause(fault) } else { Aim::Avoid }));
    }

    /// As `check` for one that holds, when only the failures in `goal` are of interest.
    pub(super) fn check_with_goal(&mut self, condition: Term, goal: Term, fault: FaultKind) {
        if !self.is_settled(condition) {
            self.aside(goal, Aim::Cause(fault));
            self.assume(condition, Reason::Check);
        }
    }

    pub(super) fn switch(&mut self, value: Term, table: &SwitchTable, choice: usize) {
        let mut ways: Vec<Term> = table
            .values
            .iter()
            .map(|case| self.with_constant(Operator::Equal, value, *case))
            .collect();
        let mut default = self.terms.constant(1, 1);
        for way in &ways {
            let differs = self.terms.not(*way);
            default = self.terms.and(default, differs);
        }
        ways.push(default);
        if !self.is_settled(ways[choice]) {
            let visit = self.visit();
            for (other, goal) in ways.iter().enumerate().filter(|(other, _)| *other != choice) {
                self.fork(*goal, Aim::Edge(table.first_edge + other), visit);
            }
            self.assume(ways[choice], Reason::Edge(table.first_edge + choice));
        }
    }
}
