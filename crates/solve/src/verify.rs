//! Evaluates every model, so that a defect further down the chain costs an answer and no more.

use crate::Answer;
use crate::solver::{Context, Problem, Solver};

pub(crate) struct Verify<Next>(pub Next);

impl<Next: Solver> Solver for Verify<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let answer = self.0.solve(context, problem);
        let Answer::Sat(model) = answer else { return answer };
        let tape = problem.tape(context);
        context.charge(tape.steps.len() as u64);
        let model = tape.overlay(problem.current, &model);
        if tape.is_satisfied_by(&model) { Answer::Sat(model) } else { Answer::Unknown }
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}
