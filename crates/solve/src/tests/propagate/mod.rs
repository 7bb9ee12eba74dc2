//! The propagation solver by itself, with no other link to help it.

mod examples;
mod random;
mod systems;
mod thresholds;

use std::sync::atomic::AtomicBool;

use super::Bench;
use crate::solver::{Context, Problem, Solver};
use crate::{Answer, Counts, Query, Term};

/// One link's answer, and the work that it took.
fn ask(link: &mut impl Solver, bench: &mut Bench, conditions: &[Term]) -> (Answer, u64) {
    let (mut counts, cancel) = (Counts::default(), &AtomicBool::new(false));
    let mut context = Context { terms: &mut bench.terms, counts: &mut counts, cancel };
    let (&goal, path) = conditions.split_last().unwrap();
    let query = Query { path, goal, current: &bench.current, first: &[], effort: bench.effort };
    let answer = link.solve(&mut context, &Problem::new(query));
    link.forget();
    if let Answer::Sat(model) = &answer {
        assert!(conditions.iter().all(|&condition| bench.terms.evaluate(condition, model) == 1));
    }
    (answer, counts.work)
}
