//! Puts the goals of an encoding to the solver, and finds out what a refutation rests on.

use chaski_solve::{Answer, Assignment, Term, Terms};

use crate::encode::Link;
use crate::solving::Desk;

/// A refutation that needs more links than this is not pinned down.
const MAX_CORE: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finding {
    Impossible,
    /// In the formulas, which allow more than the program does.
    Possible,
    Undecided,
}

/// Queries about one store of terms.
pub struct Session<'a, 'd> {
    pub desk: &'a mut Desk<'d>,
    pub terms: Terms,
    /// The latest solution. Much of the next query holds for it already.
    pub model: Assignment,
}

impl<'a, 'd> Session<'a, 'd> {
    pub fn new(desk: &'a mut Desk<'d>) -> Self {
        desk.forget_terms();
        Self::with_terms(desk, Terms::new())
    }

    /// `desk` has known no other terms since it last forgot them.
    pub fn with_terms(desk: &'a mut Desk<'d>, terms: Terms) -> Self {
        Self { desk, terms, model: Assignment::default() }
    }

    pub fn holds(&self, condition: Term) -> bool {
        self.terms.evaluate(condition, &self.model) == 1
    }

    pub fn ask(&mut self, links: &[Link], goal: Term, effort: u8) -> Finding {
        let mut path = Vec::from_iter(links.iter().map(|link| link.term));
        let goal = path.pop_if(|_| self.terms.as_constant(goal) == Some(1)).unwrap_or(goal);
        match self.desk.solve(&mut self.terms, &path, goal, &self.model, effort) {
            Answer::Unsat => Finding::Impossible,
            Answer::Unknown => Finding::Undecided,
            Answer::Sat(model) => {
                self.model.update(&model);
                Finding::Possible
            }
        }
    }

    /// A few of the links that refute a goal, and late ones if there is a choice.
    pub fn core(&mut self, mut links: &[Link], goal: Term) -> Option<Vec<Link>> {
        let mut core = Vec::new();
        while core.len() <= MAX_CORE {
            let starts = Vec::from_iter(0..=links.len());
            let mut refutes = |start: usize| {
                self.ask(&[&core[..], &links[start..]].concat(), goal, 0) == Finding::Impossible
            };
            if refutes(links.len()) {
                return Some(core);
            }
            let needed = starts
                .partition_point(|start| *start < links.len() && refutes(*start))
                .checked_sub(1)?;
            core.push(links[needed]);
            links = &links[needed + 1..];
        }
        None
    }
}
