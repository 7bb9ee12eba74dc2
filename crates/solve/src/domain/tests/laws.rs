//! What every operation on [`Values`] promises about concrete values.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{float_to_f64, mask, signed};

use super::samples::Sample;
use crate::domain::Values;

/// Each pair of operands with its result.
pub fn outcomes(operator: Operator, to: u8, a: &Sample, b: &Sample) -> Vec<[u128; 3]> {
    let right = if operator.is_unary() { &b.members[..1] } else { &b.members };
    let pairs = a.members.iter().flat_map(|&x| right.iter().map(move |&y| (x, y)));
    pairs.map(|(x, y)| [x, y, operator.apply(a.values.width(), to, x, y)]).collect()
}

/// Checks `operator` forward, and backward from each of `wanted`.
pub fn transfer(operator: Operator, to: u8, a: &Sample, b: &Sample, wanted: &[Values]) {
    let mut outcomes = outcomes(operator, to, a, b);
    let (a, b) = (&a.values, &b.values);
    let forward = Values::apply(operator, to, a, b);
    assert_eq!(forward.width(), to);
    let narrow = |result: &_| Values::narrow(operator, result, a, b);
    keeps(&outcomes, Some(forward), wanted, narrow, (operator, a, b));

    let overflows = match operator {
        Add => SignedAddOverflows,
        Sub => SignedSubOverflows,
        Mul => SignedMulOverflows,
        _ => return,
    };
    outcomes.retain(|&[x, y, _]| overflows.apply(to, 1, x, y) == 0);
    let narrow = |result: &_| Values::narrow_checked(operator, result, a, b);
    keeps(&outcomes, Values::apply_checked(operator, a, b), wanted, narrow, (overflows, a, b));
}

fn keeps(
    outcomes: &[[u128; 3]],
    forward: Option<Values>,
    wanted: &[Values],
    narrow: impl Fn(&Values) -> Option<(Values, Values)>,
    case: (Operator, &Values, &Values),
) {
    for outcome in outcomes {
        let is_kept = forward.is_some_and(|forward| forward.contains(outcome[2]));
        assert!(is_kept, "{outcome:x?} of {case:x?} is missing from {forward:x?}");
    }
    for result in wanted {
        let narrowed = narrow(result);
        for &[x, y, _] in outcomes.iter().filter(|outcome| result.contains(outcome[2])) {
            let is_kept = narrowed.is_some_and(|(a, b)| a.contains(x) && b.contains(y));
            assert!(
                is_kept,
                "({x:#x}, {y:#x}) of {case:x?} gives {result:x?}, but not in {narrowed:x?}"
            );
        }
    }
}

pub fn lattice(a: &Sample, b: &Sample, thresholds: &[i128]) {
    let members = || a.members.iter().chain(&b.members).copied();
    let (a, b) = (&a.values, &b.values);
    for upper in [a.join(b), a.widen(b, &[]), a.widen(b, thresholds)] {
        assert!(upper.includes(a) && upper.includes(b), "{upper:x?} of {a:x?} and {b:x?}");
        assert!(members().all(|member| upper.contains(member)), "{upper:x?} of {a:x?} and {b:x?}");
    }
    let (common, includes) = (a.meet(b), a.includes(b));
    for member in members().filter(|&member| b.contains(member)) {
        if a.contains(member) {
            assert!(common.is_some_and(|common| common.contains(member)), "{a:x?} meet {b:x?}");
        } else {
            assert!(!includes, "{member:#x} is in {b:x?}, not in {a:x?}");
        }
    }
}

/// Checks the views of one value, and the ways to divide it.
pub fn views(Sample { values, members }: &Sample) {
    let width = values.width();
    let ((low, high), (min, max)) = (values.unsigned(), values.signed());
    let ((zeros, ones), (modulus, residue)) = (values.known_bits(), values.congruence());
    let halves = values.split();
    assert_eq!(halves.is_none(), values.as_constant().is_some(), "{values:x?}");
    assert!(values.includes(values) && high <= mask(width));
    for &member in members {
        assert!((low..=high).contains(&member) && (min..=max).contains(&signed(member, width)));
        assert_eq!((member & zeros, member & ones), (0, ones));
        assert_eq!(member.checked_rem(modulus).unwrap_or(member), residue, "{values:x?}");
        assert_eq!(values.nearest(member), Some(member));
        if let Some((lower, upper)) = halves {
            assert!(lower.contains(member) || upper.contains(member), "{values:x?}");
        }
        if matches!(width, 32 | 64) {
            let (number, (bounds, may_be_nan)) = (float_to_f64(member, width), values.float());
            let is_bounded = bounds.is_some_and(|(low, high)| low <= number && number <= high);
            assert!(if number.is_nan() { may_be_nan } else { is_bounded }, "{values:x?}");
        }
        let rest = values.without(member);
        for &other in members.iter().filter(|&&other| other != member) {
            assert!(rest.is_some_and(|rest| rest.contains(other)), "{values:x?} less {member:#x}");
        }
    }
}
