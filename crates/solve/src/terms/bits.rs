//! Extraction, concatenation and extension. A value that goes through memory byte by byte comes
//! back as the term that it was.

use chaski_model::scalar::Operator::{self, Mul, Resize, SignExtend};
use chaski_model::scalar::mask;

use super::facts::signed_range;
use super::{Shape, Term, Terms};

impl Terms {
    /// The `width` bits of `term` from bit `low` upwards.
    pub fn extract(&mut self, term: Term, low: u8, width: u8) -> Term {
        debug_assert!(low + width <= self.width(term), "bits beyond the term");
        if width == self.width(term) {
            return term;
        }
        if let Some(value) = self.as_constant(term) {
            return self.constant(value >> low, width);
        }
        self.rewrite(Shape::Extract(term, low), width, |terms| {
            terms.simplify_extract(term, low, width)
        })
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let width = self.width(high) + self.width(low);
        if let (Some(upper), Some(lower)) = (self.as_constant(high), self.as_constant(low)) {
            return self.constant(upper << self.width(low) | lower, width);
        }
        self.rewrite(Shape::Concat(high, low), width, |terms| terms.simplify_concat(high, low))
    }

    fn simplify_extract(&mut self, term: Term, low: u8, width: u8) -> Option<Term> {
        Some(match self.shape(term) {
            Shape::Extract(whole, start) => self.extract(whole, start + low, width),
            Shape::Concat(upper, lower) => {
                let seam = self.width(lower);
                if low >= seam {
                    self.extract(upper, low - seam, width)
                } else if low + width <= seam {
                    self.extract(lower, low, width)
                } else {
                    let upper = self.extract(upper, 0, low + width - seam);
                    let lower = self.extract(lower, low, seam - low);
                    self.concat(upper, lower)
                }
            }
            Shape::Apply(Resize, x, _) if low >= self.width(x) => self.constant(0, width),
            Shape::Apply(extension @ (Resize | SignExtend), x, _) => {
                let start = low.min(self.width(x) - 1);
                let kept = self.extract(x, start, width.min(self.width(x) - start));
                self.unary(extension, width, kept)
            }
            // An offset that is shifted back to the index that it was made from.
            Shape::Apply(Mul, x, scale)
                if low + width == self.width(term)
                    && !low.is_multiple_of(8)
                    && self.as_constant(scale) == Some(1 << low) =>
            {
                self.extract(x, 0, width)
            }
            _ => return None,
        })
    }

    fn simplify_concat(&mut self, high: Term, low: Term) -> Option<Term> {
        let width = self.width(high) + self.width(low);
        if let Some(whole) = self.rejoin(high, low) {
            return Some(whole);
        }
        if self.as_constant(high) == Some(0) {
            return Some(self.resize(low, width));
        }
        if let Shape::Apply(extension @ (Resize | SignExtend), x, _) = self.shape(high) {
            let joined = self.concat(x, low);
            return Some(self.unary(extension, width, joined));
        }
        if self.width(high) == 1 && high == self.extract(low, self.width(low) - 1, 1) {
            return Some(self.unary(SignExtend, width, low));
        }
        if let Shape::Concat(middle, lowest) = self.shape(low)
            && let Some(upper) = self.rejoin(high, middle)
        {
            return Some(self.concat(upper, lowest));
        }
        // One way of nesting, so that the order in which bytes are joined does not matter.
        let Shape::Concat(highest, middle) = self.shape(high) else { return None };
        let lower = self.concat(middle, low);
        Some(self.concat(highest, lower))
    }

    /// Joins neighbouring parts of one term. Either part may have been simplified to a constant.
    fn rejoin(&mut self, high: Term, low: Term) -> Option<Term> {
        let (high_width, low_width) = (self.width(high), self.width(low));
        let width = high_width + low_width;
        let (whole, start) = match (self.shape(high), self.shape(low)) {
            (Shape::Constant(_), Shape::Constant(_)) => return Some(self.concat(high, low)),
            (Shape::Extract(whole, seam), Shape::Extract(other, start)) => {
                let adjacent = whole == other && seam == start + low_width;
                return adjacent.then(|| self.extract(whole, start, width));
            }
            (Shape::Constant(_), Shape::Extract(whole, start)) => (whole, start),
            (Shape::Extract(whole, seam), Shape::Constant(_)) => {
                (whole, seam.checked_sub(low_width)?)
            }
            _ => return None,
        };
        let adjacent = width <= self.width(whole) - start
            && self.extract(whole, start, low_width) == low
            && self.extract(whole, start + low_width, high_width) == high;
        adjacent.then(|| self.extract(whole, start, width))
    }

    pub(super) fn simplify_extension(&mut self, op: Operator, a: Term, to: u8) -> Option<Term> {
        let from = self.width(a);
        match self.shape(a) {
            Shape::Apply(inner, x, _) if inner == op || inner == Resize => {
                return Some(self.unary(inner, to, x));
            }
            Shape::Extract(whole, 0) if self.survives_truncation(op, whole, from) => {
                return Some(self.unary(op, to, whole));
            }
            Shape::Ite(..) => return self.map_choice(a, to, |value| op.apply(from, to, value, 0)),
            _ => {}
        }
        (op == SignExtend && self.signed_bounds(a).0 >= 0).then(|| self.resize(a, to))
    }

    /// Whether `extension` restores `term` from its low `width` bits.
    fn survives_truncation(&self, extension: Operator, term: Term, width: u8) -> bool {
        if extension == Resize {
            return self.bounds(term).1 <= mask(width);
        }
        let ((low, high), (min, max)) = (self.signed_bounds(term), signed_range(width));
        min <= low && high <= max
    }

    /// Narrower terms of one width, from which `extension` makes `a` and `b`.
    pub(super) fn narrow_both(
        &mut self,
        extension: Operator,
        a: Term,
        b: Term,
    ) -> Option<(Term, Term)> {
        let source_width = |term| self.operands_of(extension, term).map(|(x, _)| self.width(x));
        let width = source_width(a).max(source_width(b))?;
        let narrows = |term| {
            source_width(term).is_some()
                || self.as_constant(term).is_some()
                    && self.survives_truncation(extension, term, width)
        };
        (narrows(a) && narrows(b)).then(|| (self.extract(a, 0, width), self.extract(b, 0, width)))
    }
}
