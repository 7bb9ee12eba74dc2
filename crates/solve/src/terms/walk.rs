//! Walks over terms, with explicit stacks.

use chaski_model::scalar::mask;
use rustc_hash::FxHashSet;

use super::{Shape, Term, Terms};
use crate::{Assignment, Variable};

impl<T: Copy> Shape<T> {
    pub(crate) fn operands(self) -> impl Iterator<Item = T> {
        let operands = match self {
            Shape::Constant(_) | Shape::Variable(_) => [None; 3],
            Shape::Apply(operator, a, _) if operator.is_unary() => [Some(a), None, None],
            Shape::Extract(a, _) => [Some(a), None, None],
            Shape::Apply(_, a, b) | Shape::Concat(a, b) => [Some(a), Some(b), None],
            Shape::Ite(condition, a, b) => [Some(condition), Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }

    pub(crate) fn map<U>(self, f: impl Fn(T) -> U) -> Shape<U> {
        match self {
            Shape::Constant(bits) => Shape::Constant(bits),
            Shape::Variable(variable) => Shape::Variable(variable),
            Shape::Apply(operator, a, b) => Shape::Apply(operator, f(a), f(b)),
            Shape::Ite(condition, a, b) => Shape::Ite(f(condition), f(a), f(b)),
            Shape::Extract(a, low) => Shape::Extract(f(a), low),
            Shape::Concat(high, low) => Shape::Concat(f(high), f(low)),
        }
    }

    /// The value of this operation at `width` bits, given each operand's value and width.
    #[inline]
    pub(crate) fn compute(
        self,
        width: u8,
        operand: impl Fn(T) -> (u128, u8),
        variable: impl FnOnce(Variable) -> u128,
    ) -> u128 {
        match self {
            Shape::Constant(bits) => bits.get(),
            Shape::Variable(name) => variable(name),
            Shape::Apply(operator, a, b) => {
                let (a, from) = operand(a);
                operator.apply(from, width, a, operand(b).0)
            }
            Shape::Ite(condition, a, b) => operand(if operand(condition).0 == 1 { a } else { b }).0,
            Shape::Extract(a, low) => operand(a).0 >> low & mask(width),
            Shape::Concat(high, low) => {
                let (low, low_width) = operand(low);
                operand(high).0 << low_width | low
            }
        }
    }
}

impl Terms {
    /// The variables that occur in `term`, with their widths, sorted.
    pub fn variables(&self, term: Term) -> Vec<(Variable, u8)> {
        let as_variable = |term| match self.shape(term) {
            Shape::Variable(variable) => Some((variable, self.width(term))),
            _ => None,
        };
        let mut variables: Vec<_> =
            self.subterms(&[term]).into_iter().filter_map(as_variable).collect();
        variables.sort_unstable();
        variables
    }

    pub fn evaluate(&self, term: Term, assignment: &Assignment) -> u128 {
        let subterms = self.subterms(&[term]);
        let mut values = Vec::with_capacity(subterms.len());
        for &subterm in &subterms {
            let width = self.width(subterm);
            let operand = |operand| values[subterms.partition_point(|&other| other < operand)];
            let value =
                self.shape(subterm).compute(width, operand, |name| assignment.get(name, width));
            values.push((value, width));
        }
        values[subterms.len() - 1].0
    }

    /// The roots and all below them, once each and sorted, so that operands come first.
    pub(crate) fn subterms(&self, roots: &[Term]) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<Term> = roots.iter().copied().filter(|&t| seen.insert(t)).collect();
        let mut next = 0;
        while let Some(&term) = found.get(next) {
            found.extend(self.shape(term).operands().filter(|&operand| seen.insert(operand)));
            next += 1;
        }
        found.sort_unstable();
        found
    }
}
