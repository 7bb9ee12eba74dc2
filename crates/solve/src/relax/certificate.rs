//! Turns the LP's floating-point multipliers into an exact bound, after Neumaier and Shcherbina.
//!
//! If no `g` is negative, then for any weights `y >= 0` the objective is at least
//! `objective - sum(y * g)`, whose least value over the boxes is easy to compute. Wrong multipliers
//! thus give a weak bound, never a false one.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed};

use super::form::{Column, Form, Range};

/// The weights as they are keep this many binary places.
const PLACES: i32 = 128;

/// A number that `objective` is never below. If it is the constant 0 and the bound is positive,
/// there is no solution.
pub(super) fn lower_bound(
    objective: &Form,
    inequalities: &[Form],
    multipliers: &[f64],
    boxes: &[Range],
) -> Option<i128> {
    let used = || inequalities.iter().zip(multipliers).filter(|(_, y)| y.is_normal() && **y > 0.0);
    let as_they_are = used()
        .filter_map(|(form, y)| Some((form, BigInt::from_f64(y * 2_f64.powi(PLACES))?)))
        .collect();
    let plain = bound(objective, &(BigInt::from(1) << PLACES), as_they_are, boxes);

    // Over a box of 64 bits, the least rounding error is ruinous: 1/3 must be exactly that.
    let fractions: Vec<_> = used().filter_map(|(form, y)| Some((form, fraction(*y)?))).collect();
    let scale = fractions.iter().fold(BigInt::from(1), |all, (_, it)| all.lcm(&it.1.into()));
    let weights = fractions.iter().map(|&(form, (above, below))| (form, &scale / below * above));
    let best = plain.max(bound(objective, &scale, weights.collect(), boxes));
    i128::try_from(best.min(i128::MAX.into())).ok()
}

/// The bound for weights that are counted in units of `1 / scale`. Integers let it be rounded up.
fn bound(
    objective: &Form,
    scale: &BigInt,
    weights: Vec<(&Form, BigInt)>,
    boxes: &[Range],
) -> BigInt {
    let mut residual: BTreeMap<Column, BigInt> = BTreeMap::new();
    let mut least = BigInt::ZERO;
    let subtracted = weights.into_iter().map(|(form, weight)| (form, -weight));
    for (form, weight) in subtracted.chain([(objective, scale.clone())]) {
        least += &weight * form.constant;
        for &(column, coefficient) in &form.terms {
            *residual.entry(column).or_default() += &weight * coefficient;
        }
    }
    for (column, coefficient) in residual {
        let (low, high) = boxes[column];
        least += &coefficient * if coefficient.is_negative() { high } else { low };
    }
    least.div_ceil(scale)
}

/// The first convergent of a positive number that is as good as equal to it.
fn fraction(value: f64) -> Option<(u64, u64)> {
    let (mut previous, mut current, mut rest) = ((0_u64, 1_u64), (1_u64, 0_u64), value);
    loop {
        let whole = u64::from_f64(rest)?;
        let next = |now: u64, before: u64| whole.checked_mul(now)?.checked_add(before);
        (previous, current) =
            (current, (next(current.0, previous.0)?, next(current.1, previous.1)?));
        if (current.0 as f64 / current.1 as f64 - value).abs() <= 1e-11 * value {
            return Some(current);
        }
        rest = rest.fract().recip();
    }
}
