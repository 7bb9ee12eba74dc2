//! Puts the goals of an encoding to the solver, and finds out what a refutation rests on.

use chaski_solve::{Answer, Assignment, Term, Terms};

use crate::encode::{Encoding, Goal, Guard, Link};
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
    model: Assignment,
}

impl<'a, 'd> Session<'a, 'd> {
    pub fn new(desk: &'a mut Desk<'d>) -> Self {
        desk.forget_terms();
        Self { desk, terms: Terms::new(), model: Assignment::default() }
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

    /// What several goals have in common, and the condition that any of them is met.
    pub fn unite(&mut self, encoding: &Encoding, goals: &[Goal]) -> (Vec<Link>, Term) {
        let start =
            encoding.guards.common_start(&Vec::from_iter(goals.iter().map(|goal| goal.guard)));
        let ways = Vec::from_iter(goals.iter().map(|goal| {
            let rest = encoding.guards.links(start, goal.guard).into_iter().map(|link| link.term);
            self.terms.all(&Vec::from_iter(rest.chain([goal.condition])))
        }));
        (encoding.guards.links(Guard::TRUE, start), self.terms.any(&ways))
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
