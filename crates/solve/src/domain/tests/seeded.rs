//! Random operands, rich in edge values, at the widths of real programs.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::Relations;
use fastrand::Rng;

use super::samples::{Sample, integer};
use super::{BINARY, UNARY, laws, result_width};
use crate::domain::Values;
use crate::domain::float_range::sign_mask;

const WIDTHS: [u8; 8] = [8, 16, 24, 32, 33, 64, 127, 128];

/// Narrows from results that do occur, since random ones mostly cannot.
fn check(random: &mut Rng, operator: Operator, to: u8, a: &Sample, b: &Sample) {
    let outcomes = laws::outcomes(operator, to, a, b);
    let [p, q, r] = [(); 3].map(|()| Values::exactly(random.choice(&outcomes).unwrap()[2], to));
    let wanted = [p, q.join(&r), r.join(&Sample::integers(random, to).values)];
    laws::transfer(operator, to, a, b, &wanted);
}

#[test]
fn integer_operations_are_sound() {
    let mut random = Rng::with_seed(3);
    for width in WIDTHS.into_iter().cycle().take(4000) {
        let [a, b] = [(); 2].map(|()| Sample::integers(&mut random, width));
        for operator in BINARY.into_iter().chain(UNARY) {
            check(&mut random, operator, result_width(operator, width), &a, &b);
        }
        for operator in [Resize, SignExtend] {
            let to = random.choice(WIDTHS).unwrap();
            check(&mut random, operator, to, &a, &b);
        }
    }
}

#[test]
fn float_operations_are_sound() {
    let mut random = Rng::with_seed(4);
    for width in [32, 64].into_iter().cycle().take(3000) {
        let [a, b] = [(); 2].map(|()| Sample::floats(&mut random, width));
        let compare = FloatCompare(Relations(random.u8(..16)));
        for operator in [FloatAdd, FloatSub, FloatMul, FloatDiv, compare, SignedLess, And, Xor] {
            check(&mut random, operator, result_width(operator, width), &a, &b);
        }
        for operator in [And, Or, Xor] {
            let constant = Sample::joining(vec![sign_mask(operator, width)], width);
            check(&mut random, operator, width, &a, &constant);
        }
        let (other_float, whole) =
            (random.choice([16, 32, 64, 80]).unwrap(), random.choice(WIDTHS).unwrap());
        let integers = Sample::integers(&mut random, whole);
        check(&mut random, FloatConvert, other_float, &a, &a);
        for (there, back) in [(FloatToSigned, SignedToFloat), (FloatToUnsigned, UnsignedToFloat)] {
            check(&mut random, there, whole, &a, &a);
            check(&mut random, back, width, &integers, &integers);
        }
    }
}

#[test]
fn other_float_formats_are_sound() {
    let mut random = Rng::with_seed(5);
    for width in [16, 80, 128].into_iter().cycle().take(150) {
        let [a, b] = [(); 2].map(|()| Sample::integers(&mut random, width));
        for (operator, to) in [
            (FloatMul, width),
            (FloatCompare(Relations(5)), 1),
            (FloatConvert, 64),
            (FloatToSigned, 32),
        ] {
            check(&mut random, operator, to, &a, &b);
        }
    }
}

fn sample(random: &mut Rng, width: u8) -> Sample {
    match width {
        32 | 64 if random.bool() => Sample::floats(random, width),
        _ => Sample::integers(random, width),
    }
}

#[test]
fn the_lattice_and_the_views_are_sound() {
    let mut random = Rng::with_seed(6);
    for width in WIDTHS.into_iter().cycle().take(40_000) {
        let [a, b] = [(); 2].map(|()| sample(&mut random, width));
        let mut thresholds = [i128::MIN, -1, 100, integer(&mut random, width) as i128, i128::MAX];
        thresholds.sort_unstable();
        laws::lattice(&a, &b, &thresholds);
        laws::views(&a);
    }
}

#[test]
fn widening_soon_makes_a_loop_stable() {
    let mut random = Rng::with_seed(7);
    for width in WIDTHS.into_iter().cycle().take(20_000) {
        let mut operators = BINARY[..13].to_vec();
        if matches!(width, 32 | 64) {
            operators.extend([FloatAdd, FloatSub, FloatMul, FloatDiv]);
        }
        let body = [(); 2]
            .map(|()| (*random.choice(&operators).unwrap(), sample(&mut random, width).values));
        let step =
            |x| body.iter().fold(x, |x, (operator, y)| Values::apply(*operator, width, &x, y));
        let start = sample(&mut random, width).values;
        let mut chain = std::iter::successors(Some(start), |x| Some(x.widen(&step(*x), &[])));
        let steps = chain.position(|x| x.includes(&step(x))).unwrap();
        assert!(steps <= 8, "{steps} steps from {start:x?} through {body:x?}");
    }
}

#[test]
fn splitting_ends_at_a_member() {
    let mut random = Rng::with_seed(8);
    for width in WIDTHS.into_iter().cycle().take(2000) {
        let Sample { mut values, members } = sample(&mut random, width);
        let member = *random.choice(&members).unwrap();
        for _ in 0..=width {
            if let Some((lower, upper)) = values.split() {
                values = if lower.contains(member) { lower } else { upper };
            }
        }
        assert_eq!(values.as_constant(), Some(member));
    }
}
