//! Rewrites of predicates: settle them by bounds, or move constants and extensions off the operands.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, mask, signed};

use super::facts::{Facts, signed_range};
use super::transfer::decide;
use super::{Shape, Term, Terms};

/// The comparison that holds exactly when the given one does not.
fn opposite(shape: Shape) -> Option<(Operator, Term, Term)> {
    let Shape::Apply(operator, a, b) = shape else { return None };
    Some(match operator {
        Equal => (NotEqual, a, b),
        NotEqual => (Equal, a, b),
        UnsignedLess => (UnsignedLessOrEqual, b, a),
        UnsignedLessOrEqual => (UnsignedLess, b, a),
        SignedLess => (SignedLessOrEqual, b, a),
        SignedLessOrEqual => (SignedLess, b, a),
        FloatCompare(relations) => (FloatCompare(Relations(!relations.0 & 15)), a, b),
        _ => return None,
    })
}

impl Terms {
    pub(super) fn opposite_comparison(&mut self, condition: Term) -> Option<Term> {
        let (operator, a, b) = opposite(self.shape(condition))?;
        Some(self.binary(operator, a, b))
    }

    /// Whether one condition is plainly the negation of the other.
    pub(super) fn are_opposite(&mut self, a: Term, b: Term) -> bool {
        let compared = |term| match self.shape(term) {
            Shape::Apply(operator, x, y) if operator.is_predicate() => {
                Some(if self.as_constant(x).is_some() { y } else { x })
            }
            _ => None,
        };
        match (compared(a), compared(b)) {
            (Some(x), Some(y)) if x == y => self.opposite_comparison(a) == Some(b),
            _ => {
                self.split_constant(Xor, a) == Some((b, 1))
                    || self.split_constant(Xor, b) == Some((a, 1))
                    || opposite(self.shape(a))
                        .is_some_and(|(op, x, y)| self.shape(b) == Shape::Apply(op, x, y))
            }
        }
    }

    pub(super) fn simplify_predicate(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        let verdict = match op {
            FloatCompare(Relations(0)) => Some(false),
            FloatCompare(Relations(15)) => Some(true),
            Equal | UnsignedLessOrEqual | SignedLessOrEqual if a == b => Some(true),
            NotEqual | UnsignedLess | SignedLess | SignedSubOverflows if a == b => Some(false),
            _ => decide(op, self.width(a), &self.facts(a), &self.facts(b)),
        };
        if let Some(holds) = verdict {
            return Some(self.constant(holds.into(), 1));
        }
        let simpler = match op {
            Equal | NotEqual => self.simplify_equality(op, a, b),
            UnsignedLess | SignedLess | UnsignedLessOrEqual | SignedLessOrEqual => {
                self.simplify_order(op, a, b)
            }
            FloatCompare(_) => return None,
            _ => return self.overflow_as_range(op, a, self.as_constant(b)?),
        };
        simpler.or_else(|| self.narrow_comparison(op, a, b)).or_else(|| self.compare_arms(op, a, b))
    }

    fn simplify_equality(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        if let Some(constant) = self.as_constant(b) {
            return self.simplify_equality_with(op, a, constant);
        }
        let ((x, x_offset), (y, y_offset)) = (self.split_offset(a), self.split_offset(b));
        if x == y {
            return Some(self.constant((op == NotEqual).into(), 1));
        }
        if x != a && y != b {
            let moved = self.with_constant(Add, x, x_offset.wrapping_sub(y_offset));
            return Some(self.binary(op, moved, y));
        }
        let rest = self.other_operand(Add, a, b).or_else(|| self.other_operand(Add, b, a))?;
        Some(self.with_constant(op, rest, 0))
    }

    fn simplify_equality_with(&mut self, op: Operator, a: Term, k: u128) -> Option<Term> {
        let width = self.width(a);
        if width == 1 {
            return Some(if (op == Equal) == (k == 1) { a } else { self.not(a) });
        }
        let Shape::Apply(inner, x, y) = self.shape(a) else { return None };
        Some(match (inner, self.as_constant(x), self.as_constant(y)) {
            (Add, _, Some(offset)) => self.with_constant(op, x, k.wrapping_sub(offset)),
            (Xor, _, Some(flipped)) => self.with_constant(op, x, k ^ flipped),
            (Sub, Some(minuend), _) => self.with_constant(op, y, minuend.wrapping_sub(k)),
            (Sub | Xor, ..) if k == 0 => self.binary(op, x, y),
            (And, _, Some(kept)) if k & !kept != 0 => self.constant((op == NotEqual).into(), 1),
            (Or, _, Some(set)) if set & !k != 0 => self.constant((op == NotEqual).into(), 1),
            (Mul, _, Some(scale)) if self.never_overflows(x, scale, true) => {
                if SignedRem.apply(width, width, k, scale) == 0 {
                    self.with_constant(op, x, SignedDiv.apply(width, width, k, scale))
                } else {
                    self.constant((op == NotEqual).into(), 1)
                }
            }
            _ => return None,
        })
    }

    /// With a constant operand, an operation overflows exactly outside a range of the other.
    fn overflow_as_range(&mut self, op: Operator, a: Term, k: u128) -> Option<Term> {
        let width = self.width(a);
        let ((min, max), n) = (signed_range(width), signed(k, width));
        let (least, most) = match op {
            UnsignedAddOverflows | UnsignedMulOverflows => {
                let all = mask(width);
                let most = if op == UnsignedAddOverflows { all - k } else { all.checked_div(k)? };
                let most = self.constant(most, width);
                return Some(self.binary(UnsignedLess, most, a));
            }
            SignedAddOverflows => (min - n.min(0), max - n.max(0)),
            SignedSubOverflows => (min + n.max(0), max + n.min(0)),
            SignedMulOverflows if n > 0 => (min / n, max / n),
            SignedMulOverflows if n < -1 => (max / n, min / n),
            _ => return None,
        };
        let most = self.constant(most as u128, width);
        let below = self.with_constant(SignedLess, a, least as u128);
        let above = self.binary(SignedLess, most, a);
        Some(self.or(below, above))
    }

    /// Whether `x * scale` always fits.
    pub(super) fn never_overflows(&self, x: Term, scale: u128, is_signed: bool) -> bool {
        let overflows = if is_signed { SignedMulOverflows } else { UnsignedMulOverflows };
        let width = self.width(x);
        decide(overflows, width, &self.facts(x), &Facts::exactly(scale, width)) == Some(false)
    }

    /// Bounds have left the comparison open, so a constant operand can move by one without wrapping.
    fn simplify_order(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let is_signed = matches!(op, SignedLess | SignedLessOrEqual);
        let strict = if is_signed { SignedLess } else { UnsignedLess };
        match (self.as_constant(a), self.as_constant(b)) {
            (_, Some(k)) if op != strict => Some(self.with_constant(strict, a, k.wrapping_add(1))),
            (Some(k), _) if op != strict => {
                let below = self.constant(k.wrapping_sub(1), width);
                Some(self.binary(strict, below, b))
            }
            (_, Some(1)) if !is_signed => Some(self.with_constant(Equal, a, 0)),
            (Some(0), _) if !is_signed => Some(self.with_constant(NotEqual, b, 0)),
            _ if width <= 64 => self.cancel_offsets(op, is_signed, a, b),
            _ => None,
        }
    }

    /// Orders `x + i` and `y + j` without the additions, where those cannot wrap.
    fn cancel_offsets(&mut self, op: Operator, is_signed: bool, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        let number = |bits: u128| if is_signed { signed(bits, width) } else { bits as i128 };
        let fits = |n: i128| number(n as u128 & mask(width)) == n;
        let exact_sum = |term: Term| {
            let (base, offset) = self.split_offset(term);
            let (facts, offset) = (self.facts(base), signed(offset, width));
            let unsigned = (facts.unsigned.0 as i128, facts.unsigned.1 as i128);
            let (low, high) = if is_signed { facts.signed } else { unsigned };
            if fits(low + offset) && fits(high + offset) { (base, offset) } else { (term, 0) }
        };
        let ((x, i), (y, j)) = (exact_sum(a), exact_sum(b));
        if (i, j) == (0, 0) {
            return None;
        }
        let (x, y) = match (self.as_constant(a).map(number), self.as_constant(b).map(number)) {
            (Some(k), _) if fits(k - j) => (self.constant((k - j) as u128, width), y),
            (_, Some(k)) if fits(k - i) => (x, self.constant((k - i) as u128, width)),
            _ if x == y => return Some(self.constant((i < j).into(), 1)),
            _ if i == j => (x, y),
            _ => return None,
        };
        Some(self.binary(op, x, y))
    }

    fn narrow_comparison(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        if let Some((x, y)) = self.narrow_both(Resize, a, b) {
            let unsigned = match op {
                SignedLess => UnsignedLess,
                SignedLessOrEqual => UnsignedLessOrEqual,
                _ => op,
            };
            return Some(self.binary(unsigned, x, y));
        }
        // Extending the sign keeps the unsigned order as well.
        let (x, y) = self.narrow_both(SignExtend, a, b)?;
        Some(self.binary(op, x, y))
    }
}
