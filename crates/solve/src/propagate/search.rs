//! Labelling: a depth-first search with restarts, which propagates after each decision.

use super::branching::{Branch, Brancher};
use super::candidate::Candidate;
use super::differences;
use super::relaxation::Relaxation;
use super::store::{Outcome, Store};
use crate::Answer;
use crate::domain::Values;
use crate::solver::{Context, Problem};
use crate::tape::Slot;

/// The failures before the first restarts. The number doubles once each strategy has had a turn.
const FIRST_PATIENCE: u64 = 24;

struct Decision {
    slot: Slot,
    mark: usize,
    untried: std::vec::IntoIter<Values>,
}

enum Node {
    Solved,
    Open(Branch),
    /// It has no model and nothing to decide, yet is not refuted: the bits of a NaN are open.
    Stuck,
}

pub(super) struct Search<'s, 'a> {
    store: &'s mut Store<'a>,
    candidate: Candidate<'a>,
    brancher: Brancher,
    relaxation: Option<Relaxation>,
    decisions: Vec<Decision>,
    /// How many of the decisions are on each slot.
    splits: Vec<u32>,
    spent_on_differences: u64,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(
        store: &'s mut Store<'a>,
        problem: &Problem,
        relaxation: Option<Relaxation>,
    ) -> Self {
        let (tape, slots) = (store.tape(), store.tape().steps.len());
        let first = problem.first.iter().filter_map(|&term| tape.slot(term)).collect();
        Self {
            candidate: Candidate::new(store, problem.current),
            store,
            brancher: Brancher::new(first, slots),
            relaxation,
            decisions: Vec::new(),
            splits: vec![0; slots],
            spent_on_differences: 0,
        }
    }

    pub fn run(mut self, context: &mut Context) -> Answer {
        let (mut failures, mut is_complete) = (0, true);
        let mut entered = Ok(());
        loop {
            match entered.and_then(|()| self.visit(context)) {
                Ok(Node::Solved) => return Answer::Sat(self.candidate.assignment()),
                Ok(Node::Open(Branch { slot, parts })) => {
                    self.splits[slot] += 1;
                    let (mark, untried) = (self.store.mark(), parts.into_iter());
                    self.decisions.push(Decision { slot, mark, untried });
                }
                failure => {
                    is_complete &= failure.is_err();
                    failures += 1;
                    if let Some(decision) = self.decisions.last() {
                        self.brancher.note_failure(decision.slot);
                    }
                }
            }
            let Some(outcome) = self.enter_next_part() else {
                return if is_complete { Answer::Unsat } else { Answer::Unknown };
            };
            entered = outcome;
            if entered.is_ok() && failures >= FIRST_PATIENCE << self.brancher.cycles().min(32) {
                failures = 0;
                self.restart();
            }
            if self.store.is_exhausted() {
                return Answer::Unknown;
            }
        }
    }

    fn visit(&mut self, context: &mut Context) -> Outcome<Node> {
        let Some(mut failing) = self.candidate.follow(self.store) else { return Ok(Node::Solved) };
        let mark = self.store.mark();
        self.strengthen(context)?;
        if self.store.mark() > mark {
            let Some(still) = self.candidate.follow(self.store) else { return Ok(Node::Solved) };
            failing = still;
        }
        let is_split = |slot: Slot| self.splits[slot] > 0;
        let branch = self.brancher.branch(self.store, &mut self.candidate, failing, is_split);
        Ok(branch.map_or(Node::Stuck, Node::Open))
    }

    /// Runs the dearer propagators, as long as they keep to their share of the work.
    fn strengthen(&mut self, context: &mut Context) -> Outcome {
        let (before, share) = (self.store.spent, if self.store.is_slow { 2 } else { 8 });
        if self.spent_on_differences <= before / share {
            let outcome = differences::propagate(self.store);
            self.spent_on_differences += self.store.spent - before;
            outcome?;
        }
        let Some(relaxation) = &mut self.relaxation else { return Ok(()) };
        let guesses = self.decisions.iter().filter(|decision| decision.untried.len() > 0).count();
        relaxation.propagate(context, self.store, guesses)
    }

    /// Goes back to the latest decision with a part left, and takes that. `None` if there is none.
    fn enter_next_part(&mut self) -> Option<Outcome> {
        loop {
            let decision = self.decisions.last_mut()?;
            if let Some(part) = decision.untried.next() {
                self.store.undo(decision.mark);
                let outcome = self.store.restrict(decision.slot, &part);
                return Some(outcome.and_then(|()| self.store.propagate()));
            }
            self.splits[decision.slot] -= 1;
            self.decisions.pop();
        }
    }

    /// Takes back all but the decisions that are in their last part, which are no longer guesses.
    fn restart(&mut self) {
        self.brancher.restart();
        let guess = self.decisions.iter().find(|decision| decision.untried.len() > 0);
        if let Some(decision) = guess {
            self.store.undo(decision.mark);
        }
        self.decisions.clear();
        self.splits.fill(0);
    }
}
