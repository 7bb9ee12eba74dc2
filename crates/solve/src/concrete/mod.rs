//! Looks for a model by evaluation alone. Most queries of a concolic run are about one or two
//! variables, and fall to a few guesses long before an SMT solver has read them.

mod descend;
mod distance;
mod enumerate;
mod guess;
mod invert;
mod tally;

use crate::Answer;
use crate::solver::{Context, Problem, Solver};
use crate::tape::Input;
use crate::trial::Trial;

/// What one technique may take at the least effort: about a tenth of a second. No clock interrupts it.
const MAX_STEPS: u64 = 12_000_000;

/// Searches from the trial's values, given the variables of the first condition that fails.
/// Unless it finds a model, its changes are undone afterwards.
type Technique = fn(&mut Trial, &[Input]) -> Outcome;

enum Outcome {
    Found,
    Refuted,
    Open,
}

impl Outcome {
    fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Open }
    }
}

pub(crate) struct Concrete<Next>(pub Next);

impl<Next: Solver> Solver for Concrete<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let mut trial = Trial::new(problem.tape(context), problem.current);
        let outcome = search(context, problem, &mut trial);
        context.charge(trial.spent);
        match outcome {
            Outcome::Found => Answer::Sat(trial.assignment()),
            Outcome::Refuted => Answer::Unsat,
            Outcome::Open => self.0.solve(context, problem),
        }
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

fn search(context: &Context, problem: &Problem, trial: &mut Trial) -> Outcome {
    let Some(failing) = trial.failing_conditions().next() else { return Outcome::Found };
    let inputs = trial.inputs_of(failing);
    if inputs.is_empty() {
        return Outcome::Refuted;
    }
    // A share is a small part of what the SMT solver takes merely to read the problem.
    let share = (4_000 + 50 * trial.tape.steps.len() as u64) << problem.effort.level.min(3);
    let techniques: [(Technique, u64); 5] = [
        (enumerate::search, 6),
        (invert::search, 2),
        (guess::search, 1),
        (tally::search, tally::shares(trial.tape)),
        (descend::search, descend::shares(trial.tape)),
    ];
    for (technique, shares) in techniques {
        if context.must_stop(problem.effort) {
            break;
        }
        trial.allow((share * shares).min(MAX_STEPS << problem.effort.level.min(3)));
        match technique(trial, &inputs) {
            Outcome::Open => trial.undo(0),
            settled => return settled,
        }
    }
    Outcome::Open
}

/// Every search draws the same numbers, so that its answer depends on the query alone.
fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(0)
}
