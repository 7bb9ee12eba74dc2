//! Refutes the goals that are false as they stand, or that the path denies word for word.

use crate::Answer;
use crate::solver::{Context, Problem, Solver};

pub(crate) struct Simplify<Next>(pub Next);

impl<Next: Solver> Solver for Simplify<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let denial = context.terms.not(problem.goal);
        let never = context.terms.constant(0, 1);
        if problem.goal == never || problem.path.iter().any(|&term| term == denial || term == never)
        {
            return Answer::Unsat;
        }
        self.0.solve(context, problem)
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}
