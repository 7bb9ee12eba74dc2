//! Remembers answers. A goal stays impossible on every path that has the conditions which refuted
//! it, and a model that was dear to find often fits again.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::solver::{Context, Problem, Solver};
use crate::{Answer, Assignment, Term};

const ANSWERS_PER_GOAL: usize = 16;
const RECENT_MODELS: usize = 4;
/// The conditions and values that may be stored before the cache starts afresh.
const CAPACITY: usize = 1 << 20;

struct Entry {
    path: Box<[Term]>,
    answer: Answer,
}

/// Paths must arrive sorted.
pub(crate) struct Cache<Next> {
    next: Next,
    by_goal: FxHashMap<Term, VecDeque<Entry>>,
    /// The latest models that took the SMT solver to find.
    recent: VecDeque<Assignment>,
    stored: usize,
}

impl<Next: Solver> Solver for Cache<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        if let Some(answer) = self.recall(context, problem) {
            return answer;
        }
        let smt_queries = context.counts.smt_queries;
        let answer = self.next.solve(context, problem);
        if let Answer::Sat(model) = &answer
            && context.counts.smt_queries > smt_queries
        {
            self.recent.truncate(RECENT_MODELS - 1);
            self.recent.push_front(model.clone());
        }
        self.remember(problem, &answer);
        answer
    }

    fn forget(&mut self) {
        self.clear();
        self.next.forget();
    }
}

impl<Next> Cache<Next> {
    pub fn new(next: Next) -> Self {
        Self { next, by_goal: FxHashMap::default(), recent: VecDeque::new(), stored: 0 }
    }

    fn clear(&mut self) {
        self.by_goal.clear();
        self.recent.clear();
        self.stored = 0;
    }

    fn recall(&self, context: &mut Context, problem: &Problem) -> Option<Answer> {
        let known = self.by_goal.get(&problem.goal).into_iter().flatten();
        for Entry { path, answer } in known {
            let applies = match answer {
                Answer::Unsat => is_subset(path, problem.path),
                _ => is_subset(problem.path, path),
            };
            if applies {
                return Some(answer.clone());
            }
        }
        let tape = problem.tape(context);
        context.charge((self.recent.len() * tape.steps.len()) as u64);
        let mut models = self.recent.iter().map(|model| tape.overlay(problem.current, model));
        models.find(|model| tape.is_satisfied_by(model)).map(Answer::Sat)
    }

    fn remember(&mut self, problem: &Problem, answer: &Answer) {
        let values = match answer {
            Answer::Sat(model) => model.iter().count(),
            Answer::Unsat => 0,
            Answer::Unknown => return,
        };
        if self.stored > CAPACITY {
            self.clear();
        }
        self.stored += 1 + problem.path.len() + values;
        let known = self.by_goal.entry(problem.goal).or_default();
        known.truncate(ANSWERS_PER_GOAL - 1);
        known.push_front(Entry { path: problem.path.into(), answer: answer.clone() });
    }
}

fn is_subset(part: &[Term], whole: &[Term]) -> bool {
    let mut rest = whole.iter();
    part.len() <= whole.len()
        && part.iter().all(|term| rest.find(|&other| other >= term) == Some(term))
}
