//! From the outcome of an integer comparison back to its operands.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::mask;

use super::{Pair, Values};
use crate::domain::interval::Interval;
use crate::domain::signed_limits;

/// Keeps the operands for which the comparison holds, or fails.
pub(super) fn compared(operator: Operator, holds: bool, a: &Values, b: &Values) -> Option<Pair> {
    if matches!(operator, Equal | NotEqual) {
        if holds == (operator == Equal) {
            return a.meet(b).map(|both| (both, both));
        }
        let apart =
            |x: &Values, y: &Values| y.as_constant().map_or(Some(*x), |bits| x.without(bits));
        let a = apart(a, b)?;
        return Some((a, apart(b, &a)?));
    }
    let is_signed = matches!(operator, SignedLess | SignedLessOrEqual);
    let is_strict = matches!(operator, SignedLess | UnsignedLess);
    if holds {
        ordered(is_signed, is_strict, a, b)
    } else {
        ordered(is_signed, !is_strict, b, a).map(|(b, a)| (a, b))
    }
}

fn ordered(is_signed: bool, is_strict: bool, lesser: &Values, greater: &Values) -> Option<Pair> {
    let width = lesser.width;
    let (below, above) = if is_signed {
        let (min, max) = signed_limits(width);
        (
            Interval::integers(min, greater.signed().1.checked_sub(is_strict.into())?, width),
            Interval::integers(lesser.signed().0.checked_add(is_strict.into())?, max, width),
        )
    } else {
        (
            Interval::unsigned_range(0, greater.unsigned().1.checked_sub(is_strict.into())?, width),
            Interval::unsigned_range(
                lesser.unsigned().0.checked_add(is_strict.into())?,
                mask(width),
                width,
            ),
        )
    };
    Some((lesser.in_interval(&below)?, greater.in_interval(&above)?))
}
