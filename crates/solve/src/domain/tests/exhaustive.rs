//! Every operand and every pair of their members, at small widths.

use chaski_model::scalar::Operator::*;
use chaski_model::scalar::mask;
use fastrand::Rng;

use super::samples::Sample;
use super::{BINARY, UNARY, laws, result_width};
use crate::domain::Values;
use crate::domain::congruence::Congruence;
use crate::domain::interval::Interval;
use crate::domain::known_bits::KnownBits;

fn subset(selection: u64, width: u8) -> Vec<u128> {
    (0..=mask(width)).filter(|&member| selection >> member & 1 == 1).collect()
}

/// The distinct abstractions of all non-empty sets of patterns, each with all its members.
fn abstractions<T: PartialEq>(
    width: u8,
    abstraction: impl Fn(Vec<u128>) -> T,
    contains: impl Fn(&T, u128) -> bool,
) -> Vec<(T, Vec<u128>)> {
    let mut all: Vec<(T, Vec<u128>)> = Vec::new();
    for selection in 1..1 << (1 << width) {
        let value = abstraction(subset(selection, width));
        assert!(subset(selection, width).into_iter().all(|member| contains(&value, member)));
        if all.iter().all(|known| known.0 != value) {
            let members = (0..=mask(width)).filter(|&bits| contains(&value, bits)).collect();
            all.push((value, members));
        }
    }
    all
}

fn products(width: u8) -> Vec<Sample> {
    let all = abstractions(width, |set| Sample::joining(set, width).values, Values::contains);
    all.into_iter().map(|(values, members)| Sample { values, members }).collect()
}

fn single_domain_is_sound<T: PartialEq + std::fmt::Debug>(
    width: u8,
    abstraction: impl Fn(Vec<u128>) -> T,
    contains: impl Fn(&T, u128) -> bool,
    apply: impl Fn(chaski_model::scalar::Operator, u8, &T, &T) -> T,
) {
    let all = abstractions(width, abstraction, &contains);
    for operator in BINARY.into_iter().chain(UNARY) {
        let to = result_width(operator, width);
        for ((a, left), (b, right)) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let result = apply(operator, to, a, b);
            for (&x, &y) in left.iter().flat_map(|x| right.iter().map(move |y| (x, y))) {
                assert!(
                    contains(&result, operator.apply(width, to, x, y)),
                    "{operator:?} {a:?} {b:?}"
                );
            }
        }
    }
}

#[test]
fn intervals_hold_every_result() {
    for width in 1..=3 {
        let point = |bits| Interval::unsigned_range(bits, bits, width);
        single_domain_is_sound(
            width,
            |set| set.into_iter().map(point).reduce(|a, b| a.join(&b)).unwrap(),
            Interval::contains,
            |operator, to, a, b| Interval::apply(operator, width, to, a, b),
        );
    }
}

#[test]
fn known_bits_hold_every_result() {
    for width in 1..=4 {
        let point = |bits| KnownBits::new(bits, mask(width));
        single_domain_is_sound(
            width,
            |set| set.into_iter().map(point).reduce(|a, b| a.join(&b)).unwrap(),
            KnownBits::contains,
            |operator, to, a, b| KnownBits::apply(operator, width, to, a, b),
        );
    }
}

#[test]
fn congruences_hold_every_result_and_meet_exactly() {
    let classes = [1, 3, 5, 9, 15]
        .into_iter()
        .flat_map(|m| (0..m).map(move |r| Congruence::new(m as u128, r)));
    let all: Vec<_> = classes.chain((-6..=6).map(Congruence::exactly)).collect();
    let has = |class: Congruence, n: i128| {
        (n - class.residue())
            .checked_rem(class.modulus() as i128)
            .map_or(n == class.residue(), |rest| rest == 0)
    };
    let members = |class| (-45..=45).filter(move |&n| has(class, n));
    for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
            assert!(has(a.plus(b), x + y) && has(a.plus(b.negated()), x - y), "{a:?} {b:?}");
            assert!(
                has(a.times(b), x * y) && has(a.join(b), x) && has(a.join(b), y),
                "{a:?} {b:?}"
            );
        }
        let common: Vec<_> = members(a).filter(|&n| has(b, n)).collect();
        assert_eq!(a.meet(b).into_iter().flat_map(members).collect::<Vec<_>>(), common);
        assert_eq!(a.includes(b), common.len() == members(b).count(), "{a:?} {b:?}");
    }
}

fn check_pair(a: &Sample, b: &Sample, wanted: &[Values]) {
    let truths = [Values::exactly(0, 1), Values::exactly(1, 1)];
    for operator in BINARY {
        let wanted = if operator.is_predicate() { &truths } else { wanted };
        laws::transfer(operator, result_width(operator, a.values.width()), a, b, wanted);
    }
    laws::lattice(a, b, &[-3, 2, 5]);
}

#[test]
fn the_product_is_sound_for_all_sets_of_up_to_3_bits() {
    let mut random = Rng::with_seed(1);
    let by_width: Vec<_> = (1..=3).map(products).collect();
    let values =
        |samples: &[Sample]| samples.iter().map(|sample| sample.values).collect::<Vec<_>>();
    for all in &by_width {
        let (width, results) = (all[0].values.width(), values(all));
        for a in all {
            laws::views(a);
            for operator in UNARY {
                laws::transfer(operator, width, a, a, &results);
            }
            for (to, results) in (1..).zip(&by_width) {
                laws::transfer(Resize, to, a, a, &values(results));
                laws::transfer(SignExtend, to, a, a, &values(results));
            }
            for b in all {
                let some = [(); 2].map(|()| results[random.usize(..results.len())]);
                check_pair(a, b, if width < 3 { &results } else { &some });
            }
        }
    }
}

#[test]
fn the_product_is_sound_for_sampled_sets_of_4_to_6_bits() {
    let mut random = Rng::with_seed(2);
    for round in 0..4000 {
        let width = 4 + (round % 3) as u8;
        let [a, b, c, d] =
            [(); 4].map(|()| Sample::complete(Sample::integers(&mut random, width).values));
        check_pair(&a, &b, &[c.values, d.values]);
        laws::views(&a);
    }
}
