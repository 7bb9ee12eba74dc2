//! Keeps only the tightest of the constant bounds on each term. A loop leaves one for every turn:
//! `0 < n`, `1 < n`, `2 < n`.

use chaski_model::scalar::{Operator, mask};
use rustc_hash::FxHashMap;

use crate::solver::{Context, Problem, Solver};
use crate::terms::Shape;
use crate::{Answer, Term, Terms};

pub(crate) struct Subsume<Next>(pub Next);

/// A term, the order in which it is compared, and whether the bound is an upper one.
type Subject = (Term, Operator, bool);

impl<Next: Solver> Solver for Subsume<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        context.charge(2 * problem.path.len() as u64);
        let bound = |condition| as_bound(context.terms, condition);
        let mut tightest = FxHashMap::<Subject, u128>::default();
        for (subject, slack) in problem.path.iter().copied().filter_map(bound) {
            tightest.entry(subject).and_modify(|least| *least = slack.min(*least)).or_insert(slack);
        }
        let mut path = problem.path.to_vec();
        path.retain(|&term| bound(term).is_none_or(|(subject, slack)| tightest[&subject] == slack));
        if path.len() == problem.path.len() {
            return self.0.solve(context, problem);
        }
        self.0.solve(context, &problem.with_path(&path))
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

/// What `condition` bounds, and how many values it allows.
fn as_bound(terms: &Terms, condition: Term) -> Option<(Subject, u128)> {
    let Shape::Apply(order, a, b) = terms.shape(condition) else { return None };
    let all = mask(terms.width(a));
    let least = match order {
        Operator::UnsignedLess => 0,
        Operator::SignedLess => all - (all >> 1),
        _ => return None,
    };
    match (terms.as_constant(a), terms.as_constant(b)) {
        (None, Some(limit)) => Some(((a, order, true), limit ^ least)),
        (Some(limit), None) => Some(((b, order, false), all - (limit ^ least))),
        _ => None,
    }
}
