//! Comparisons of one variable with constants are refuted with no SMT solver, and only if they
//! contradict each other.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, mask};
use fastrand::Rng;

use crate::tests::Bench;
use crate::{Answer, Assignment, Term, Variable};

/// Asks for random conjunctions, and holds each verdict against `values`, which include a model if
/// there is one.
fn check(width: u8, values: &[u128], comparison: impl Fn(&mut Bench, &mut Rng, Term) -> Term) {
    let mut refuted = 0;
    for seed in 0..600 {
        let (mut b, mut random) = (Bench::without_smt(), Rng::with_seed(seed));
        let [x] = b.variables(width);
        let conditions = Vec::from_iter((0..random.usize(2..5)).map(|_| {
            let [first, second] = [(); 2].map(|()| comparison(&mut b, &mut random, x));
            if random.bool() { first } else { b.op(Xor, first, second) }
        }));
        let has_model = values.iter().any(|&value| {
            let mut model = Assignment::default();
            model.set(Variable(0), width, value);
            conditions.iter().all(|&condition| b.terms.evaluate(condition, &model) == 1)
        });
        let is_refuted = b.solve(&conditions[1..], conditions[0]) == Answer::Unsat;
        assert_eq!(is_refuted, !has_model, "seed {seed}");
        refuted += u32::from(is_refuted);
    }
    assert!((100..500).contains(&refuted), "{refuted}");
}

#[test]
fn integers_agree_with_brute_force() {
    const ORDERS: [Operator; 6] =
        [Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual, SignedLess, SignedLessOrEqual];
    check(10, &Vec::from_iter(0..1024), |b, random, x| {
        let seen = [x, b.convert(Resize, x, 16), b.convert(SignExtend, x, 16)][random.usize(..3)];
        let limit = [0, 300, 512, 1024, -300, -512][random.usize(..6)] + random.i128(-2..=2);
        b.op_constant(ORDERS[random.usize(..6)], seen, limit)
    });
}

#[test]
fn floats_agree_with_the_values_around_each_constant() {
    for width in [32, 64] {
        let limits = [0.0, 1.5, 1e30, f64::INFINITY, f64::NAN].into_iter().flat_map(|it| [it, -it]);
        let limits = Vec::from_iter(limits.map(|it| float_from_f64(it, width)));
        let around = |bits: u128| (-3..=3).map(move |step| bits.wrapping_add_signed(step));
        let values = limits.iter().copied().flat_map(around).map(|bits| bits & mask(width));
        check(width, &Vec::from_iter(values), |b, random, x| {
            let operator = FloatCompare(Relations(random.u8(1..15)));
            match limits.get(random.usize(..=limits.len())) {
                Some(&limit) => b.op_constant(operator, x, limit as i128 + random.i128(0..2)),
                None => b.op(operator, x, x),
            }
        });
    }
}
