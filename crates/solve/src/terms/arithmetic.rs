//! Rewrites of integer arithmetic and logic. Constants move outwards and to the right, so that an
//! address stays `index * scale + constant`.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::mask;

use super::{Shape, Term, Terms};

impl Terms {
    pub(super) fn simplify_arithmetic(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        if let Some(constant) = self.as_constant(b)
            && let Some(simpler) = self.simplify_with_constant(op, a, constant)
        {
            return Some(simpler);
        }
        match op {
            Add => self.simplify_sum(a, b),
            Sub => self.simplify_difference(a, b),
            And | Or | Xor => self.simplify_logic(op, a, b),
            UnsignedDiv | UnsignedRem | SignedDiv | SignedRem => self.simplify_division(op, a, b),
            _ => None,
        }
    }

    /// `term` as `x operator constant`.
    pub(super) fn split_constant(&self, operator: Operator, term: Term) -> Option<(Term, u128)> {
        let (x, constant) = self.operands_of(operator, term)?;
        Some((x, self.as_constant(constant)?))
    }

    /// `term` as `base + offset`.
    pub(super) fn split_offset(&self, term: Term) -> (Term, u128) {
        self.split_constant(Add, term).unwrap_or((term, 0))
    }

    pub(crate) fn operands_of(&self, operator: Operator, term: Term) -> Option<(Term, Term)> {
        match self.shape(term) {
            Shape::Apply(found, a, b) if found == operator => Some((a, b)),
            _ => None,
        }
    }

    /// The `y` for which `term` is `x operator y` or `y operator x`.
    pub(super) fn other_operand(&self, operator: Operator, term: Term, x: Term) -> Option<Term> {
        let (a, b) = self.operands_of(operator, term)?;
        if a == x { Some(b) } else { (b == x).then_some(a) }
    }

    fn simplify_with_constant(&mut self, op: Operator, a: Term, k: u128) -> Option<Term> {
        let width = self.width(a);
        let all = mask(width);
        if matches!(op, Add | Mul | And | Or | Xor)
            && let Some((x, inner)) = self.split_constant(op, a)
        {
            return Some(self.with_constant(op, x, op.apply(width, width, inner, k)));
        }
        Some(match (op, k) {
            (Add | Or | Xor | ShiftRightLogical | ShiftRightArithmetic, 0) => a,
            (Mul | UnsignedDiv | SignedDiv, 1) => a,
            (Mul | And, 0) => self.constant(0, width),
            (Or, _) if k == all => self.constant(all, width),
            (Add, _) if width == 1 => self.not(a),
            (Sub, _) => self.with_constant(Add, a, k.wrapping_neg()),
            (Xor, _) if width == 1 => return self.opposite_comparison(a),
            (Mul, _) => {
                let (x, offset) = self.split_constant(Add, a)?;
                let scaled = self.with_constant(Mul, x, k);
                self.with_constant(Add, scaled, offset.wrapping_mul(k))
            }
            (And, _) if k & k.wrapping_add(1) == 0 => {
                let kept = self.extract(a, 0, k.count_ones() as u8);
                self.resize(kept, width)
            }
            (ShiftLeft | ShiftRightLogical, _) if k >= width.into() => self.constant(0, width),
            (ShiftLeft, _) => self.with_constant(Mul, a, 1 << k),
            (ShiftRightLogical | ShiftRightArithmetic, _) => {
                let low = k.min(u128::from(width) - 1) as u8;
                let kept = self.extract(a, low, width - low);
                self.unary(if op == ShiftRightLogical { Resize } else { SignExtend }, width, kept)
            }
            (UnsignedDiv | SignedDiv, _) => return self.simplify_quotient(op, a, k),
            (UnsignedRem, _) if k.is_power_of_two() => self.with_constant(And, a, k - 1),
            _ => return None,
        })
    }

    fn simplify_quotient(&mut self, op: Operator, a: Term, divisor: u128) -> Option<Term> {
        // The difference of two pointers is divided by the scale that it was multiplied with.
        if let Some((x, scale)) = self.split_constant(Mul, a)
            && scale == divisor
            && self.never_overflows(x, scale, op == SignedDiv)
        {
            return Some(x);
        }
        (op == UnsignedDiv && divisor.is_power_of_two())
            .then(|| self.with_constant(ShiftRightLogical, a, divisor.trailing_zeros().into()))
    }

    fn simplify_sum(&mut self, a: Term, b: Term) -> Option<Term> {
        let ((x, x_offset), (y, y_offset)) = (self.split_offset(a), self.split_offset(b));
        if x != a || y != b {
            let sum = self.binary(Add, x, y);
            return Some(self.with_constant(Add, sum, x_offset.wrapping_add(y_offset)));
        }
        for (difference, other) in [(a, b), (b, a)] {
            let Some((minuend, subtrahend)) = self.operands_of(Sub, difference) else { continue };
            if subtrahend == other {
                return Some(minuend);
            }
            if self.as_constant(minuend).is_some() {
                let sum = self.binary(Add, other, minuend);
                return Some(self.binary(Sub, sum, subtrahend));
            }
        }
        None
    }

    fn simplify_difference(&mut self, a: Term, b: Term) -> Option<Term> {
        if a == b {
            return Some(self.constant(0, self.width(a)));
        }
        let ((x, x_offset), (y, y_offset)) = (self.split_offset(a), self.split_offset(b));
        if x != a || y != b {
            let difference = self.binary(Sub, x, y);
            return Some(self.with_constant(Add, difference, x_offset.wrapping_sub(y_offset)));
        }
        if let Some(rest) = self.other_operand(Add, a, b) {
            return Some(rest);
        }
        if let Some(rest) = self.other_operand(Add, b, a) {
            let zero = self.constant(0, self.width(a));
            return Some(self.binary(Sub, zero, rest));
        }
        let (minuend, subtrahend) = self.operands_of(Sub, b)?;
        (minuend == a).then_some(subtrahend)
    }

    fn simplify_logic(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        let width = self.width(a);
        if a == b {
            return Some(if op == Xor { self.constant(0, width) } else { a });
        }
        if width == 1 && self.are_opposite(a, b) {
            return Some(self.constant((op != And).into(), 1));
        }
        for (outer, inner) in [(a, b), (b, a)] {
            if let Some(rest) = self.other_operand(op, outer, inner) {
                return Some(if op == Xor { rest } else { outer });
            }
        }
        let (x, y) = self.narrow_both(Resize, a, b)?;
        let narrow = self.binary(op, x, y);
        Some(self.resize(narrow, width))
    }

    /// Division costs a solver the square of its width, so it is done as narrow as can be.
    fn simplify_division(&mut self, op: Operator, a: Term, b: Term) -> Option<Term> {
        if self.signed_bounds(a).0 >= 0 && self.signed_bounds(b).0 > 0 {
            match op {
                SignedDiv => return Some(self.binary(UnsignedDiv, a, b)),
                SignedRem => return Some(self.binary(UnsignedRem, a, b)),
                _ => {}
            }
        }
        let least_divisor = self.bounds(b).0;
        if op == UnsignedRem && self.bounds(a).1 < least_divisor {
            return Some(a);
        }
        if op == UnsignedRem || (op == UnsignedDiv && least_divisor > 0) {
            let (x, y) = self.narrow_both(Resize, a, b)?;
            let narrow = self.binary(op, x, y);
            return Some(self.resize(narrow, self.width(a)));
        }
        None
    }
}
