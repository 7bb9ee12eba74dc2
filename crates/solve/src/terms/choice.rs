//! If-then-else, which carries truth values, pointers that may be null, and table lookups.

use chaski_model::scalar::Operator::{self, NotEqual, Resize, Xor};

use super::{Shape, Term, Terms};

/// The longest chain of constant arms that a comparison is moved into. Each comparison copies the
/// chain, which does not pay for a large table.
const MAX_COMPARED_ARMS: usize = 16;

impl Terms {
    /// `a` if `condition` is 1, else `b`.
    pub fn ite(&mut self, condition: Term, a: Term, b: Term) -> Term {
        debug_assert_eq!((self.width(condition), self.width(a)), (1, self.width(b)));
        match self.as_constant(condition) {
            Some(0) => b,
            Some(_) => a,
            None if a == b => a,
            None => self.rewrite(Shape::Ite(condition, a, b), self.width(a), |terms| {
                terms.simplify_ite(condition, a, b)
            }),
        }
    }

    fn simplify_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let arms = (self.as_constant(a), self.as_constant(b));
        Some(match (arms, self.shape(condition), self.shape(a), self.shape(b)) {
            ((Some(1), Some(0)), ..) => self.resize(condition, width),
            ((Some(0), Some(1)), ..) => {
                let negated = self.not(condition);
                self.resize(negated, width)
            }
            ((Some(1), _), ..) if width == 1 => self.or(condition, b),
            ((_, Some(0)), ..) if width == 1 => self.and(condition, a),
            ((Some(_), _) | (_, Some(_)), ..) if width == 1 => {
                let negated = self.not(condition);
                if arms.0.is_some() { self.and(negated, b) } else { self.or(negated, a) }
            }
            (_, Shape::Apply(Xor, x, one), ..) if self.as_constant(one) == Some(1) => {
                self.ite(x, b, a)
            }
            (_, Shape::Apply(NotEqual, ..), ..) => {
                let equal = self.not(condition);
                self.ite(equal, b, a)
            }
            (_, _, Shape::Ite(inner, x, _), _) if inner == condition => self.ite(condition, x, b),
            (_, _, _, Shape::Ite(inner, _, y)) if inner == condition => self.ite(condition, a, y),
            _ => return None,
        })
    }

    /// If `term` chooses between two constants, the same choice between their images.
    pub(super) fn map_choice(
        &mut self,
        term: Term,
        to: u8,
        image: impl Fn(u128) -> u128,
    ) -> Option<Term> {
        let (condition, a, b) = match self.shape(term) {
            Shape::Ite(condition, a, b) => (condition, self.as_constant(a)?, self.as_constant(b)?),
            Shape::Apply(Resize, condition, _) if self.width(condition) == 1 => (condition, 1, 0),
            _ => return None,
        };
        let (a, b) = (self.constant(image(a), to), self.constant(image(b), to));
        Some(self.ite(condition, a, b))
    }

    /// Folds an operation on a constant and a choice between two constants.
    pub(super) fn apply_to_choice(
        &mut self,
        operator: Operator,
        to: u8,
        a: Term,
        b: Term,
    ) -> Option<Term> {
        let from = self.width(a);
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(k), _) => self.map_choice(b, to, |value| operator.apply(from, to, k, value)),
            (_, Some(k)) => self.map_choice(a, to, |value| operator.apply(from, to, value, k)),
            _ => None,
        }
    }

    /// Moves a comparison with a constant into a short chain of choices with constant arms.
    pub(super) fn compare_arms(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        let chain_is_first = self.as_constant(b).is_some();
        let (mut rest, constant) = if chain_is_first { (a, b) } else { (b, a) };
        self.as_constant(constant)?;
        let mut links = Vec::new();
        while let Shape::Ite(condition, x, y) = self.shape(rest) {
            let taken = self.as_constant(x).is_some();
            let (arm, next) = if taken { (x, y) } else { (y, x) };
            if self.as_constant(arm).is_none() {
                break;
            }
            if links.len() == MAX_COMPARED_ARMS {
                return None;
            }
            links.push((condition, taken, arm));
            rest = next;
        }
        if links.is_empty() {
            return None;
        }
        let compare = |terms: &mut Self, arm| {
            let (a, b) = if chain_is_first { (arm, constant) } else { (constant, arm) };
            terms.binary(operator, a, b)
        };
        let mut result = compare(self, rest);
        for (condition, taken, arm) in links.into_iter().rev() {
            let verdict = compare(self, arm);
            let (x, y) = if taken { (verdict, result) } else { (result, verdict) };
            result = self.ite(condition, x, y);
        }
        Some(result)
    }
}
