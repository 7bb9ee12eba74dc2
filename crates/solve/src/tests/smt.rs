//! What an SMT solver is told means what the model says.

use std::sync::atomic::AtomicBool;

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_to_f64};
use fastrand::Rng;

use super::graph::{operand, signatures};
use super::{Bench, z3};
use crate::smt::Smt;
use crate::solver::{Context, Problem, Solver};
use crate::{Answer, Backend, Counts, Effort, Query, Term, Variable};

/// Asks the SMT solver alone.
fn ask(smt: &mut Smt, bench: &mut Bench, path: &[Term], goal: Term) -> Answer {
    let mut counts = Counts::default();
    let cancel = &AtomicBool::new(false);
    let mut context = Context { terms: &mut bench.terms, counts: &mut counts, cancel };
    let effort = Effort { level: 4, deadline: None };
    smt.solve(
        &mut context,
        &Problem::new(Query { path, goal, current: &bench.current, first: &[], effort }),
    )
}

/// A variable, and a condition that gives it one value. z3 substitutes a plain equation, and has to
/// build its circuits for a Gray code.
fn pin(bench: &mut Bench, key: u64, value: u128, width: u8, hidden: bool) -> (Term, Term) {
    let variable = bench.terms.variable(Variable(key), width);
    if !hidden {
        return (variable, bench.op_constant(Equal, variable, value as i128));
    }
    let half = bench.op_constant(ShiftRightLogical, variable, 1);
    let code = bench.op(Xor, variable, half);
    (variable, bench.op_constant(Equal, code, (value ^ value >> 1) as i128))
}

/// Holds a solver to `samples` results of an operator: each is possible, and no other is.
fn check(smt: &mut Smt, (operator, from, to): (Operator, u8, u8), samples: u64, hidden: bool) {
    let mut random = Rng::with_seed(u64::from(from) << 8 | u64::from(to));
    let mut bench = Bench::without_smt();
    let (mut path, mut cases) = (Vec::new(), Vec::new());
    let mut all_right = bench.terms.constant(1, 1);
    for sample in 0..samples {
        let [x, y] = [(); 2].map(|()| operand(&mut random, operator, from));
        let (a, a_is_x) = pin(&mut bench, 2 * sample, x, from, hidden);
        let (b, b_is_y) = pin(&mut bench, 2 * sample + 1, y, from, hidden);
        path.extend([a_is_x, b_is_y]);
        let (result, expected) =
            (bench.terms.apply(operator, to, a, b), operator.apply(from, to, x, y));
        let gives_float = operator.is_float()
            && !matches!(operator, FloatCompare(_) | FloatToSigned | FloatToUnsigned);
        let right = if gives_float && float_to_f64(expected, to).is_nan() {
            bench.op(FloatCompare(Relations(Relations::UNORDERED)), result, result)
        } else {
            bench.op_constant(Equal, result, expected as i128)
        };
        all_right = bench.terms.and(all_right, right);
        cases.push((x, y, expected));
    }
    let one_wrong = bench.terms.not(all_right);
    let answers = [all_right, one_wrong].map(|goal| ask(smt, &mut bench, &path, goal));
    assert!(
        matches!(answers, [Answer::Sat(_), Answer::Unsat]),
        "{operator:?} from {from} to {to} bits: {cases:x?} gave {answers:x?}"
    );
}

#[test]
fn z3_folds_every_operator_as_the_model_does() {
    let mut smt = Smt::new(&z3());
    for signature in signatures(&[1, 8, 13, 64, 128]) {
        check(&mut smt, signature, 6, false);
    }
}

#[test]
fn z3_builds_circuits_that_agree_with_the_model() {
    let mut smt = Smt::new(&z3());
    for signature @ (operator, from, to) in signatures(&[2, 8, 32]) {
        let is_large = from > 32 && matches!(operator, FloatAdd | FloatSub | FloatMul | FloatDiv);
        if !is_large && from.max(to) <= 80 && !matches!(operator, FloatCompare(Relations(3..))) {
            check(&mut smt, signature, 2, true);
        }
    }
}

/// Holds another solver to every operator, on the float formats that it is trusted with.
fn check_all(backend: &Backend, formats: &[u8]) {
    let mut smt = Smt::new(backend);
    let is_trusted = |&(operator, from, to): &(Operator, u8, u8)| match operator {
        SignedToFloat | UnsignedToFloat => formats.contains(&to),
        FloatConvert => formats.contains(&from) && formats.contains(&to),
        _ => !operator.is_float() || formats.contains(&from),
    };
    for signature in signatures(&[1, 8, 13, 64, 128]).into_iter().filter(is_trusted) {
        check(&mut smt, signature, 6, false);
    }
    for signature @ (operator, from, _) in signatures(&[2, 8]).into_iter().filter(is_trusted) {
        if from <= 32 && !matches!(operator, FloatCompare(Relations(3..))) {
            check(&mut smt, signature, 2, true);
        }
    }

    let mut bench = Bench::without_smt();
    let [x] = bench.variables(80);
    let below_itself = bench.op(FloatCompare(Relations(Relations::LESS)), x, x);
    assert_eq!(ask(&mut smt, &mut bench, &[], below_itself), Answer::Unknown);
}

/// A query beyond its effort is unknown, which is no failure, and the next one is answered.
fn check_limit(backend: &Backend) {
    let (mut smt, mut bench) = (Smt::new(backend), Bench::without_smt());
    let [a, b] = bench.variables(32).map(|factor| bench.convert(Resize, factor, 64));
    let product = bench.op(Mul, a, b);
    let goal = bench.op_constant(Equal, product, (1 << 63) - 25);
    let (mut counts, cancel) = (Counts::default(), &AtomicBool::new(false));
    let mut context = Context { terms: &mut bench.terms, counts: &mut counts, cancel };
    let query =
        Query { path: &[], goal, current: &bench.current, first: &[], effort: bench.effort };
    assert_eq!(smt.solve(&mut context, &Problem::new(query)), Answer::Unknown);
    assert_eq!((counts.smt_queries, counts.smt_failures), (1, 0));

    let (less, more) = (bench.op(UnsignedLess, a, b), bench.op(UnsignedLess, b, a));
    assert_eq!(ask(&mut smt, &mut bench, &[less], more), Answer::Unsat);
}

fn check_depth(backend: &Backend) {
    let mut bench = Bench::without_smt();
    let (x, pinned) = pin(&mut bench, 0, 5, 8, false);
    let deep = (0..1500).fold(x, |term, round| {
        let mixed = bench.op_constant(Xor, term, round % 255 + 1);
        bench.op(Add, mixed, x)
    });
    let expected = (0..1500).fold(5, |value, round| ((value ^ (round % 255 + 1)) + 5) % 256);
    let differs = bench.op_constant(NotEqual, deep, expected);
    assert_eq!(ask(&mut Smt::new(backend), &mut bench, &[pinned], differs), Answer::Unsat);
}

#[test]
fn cvc5_agrees_with_the_model() {
    let cvc5 = Backend::find_cvc5().unwrap_or_else(|error| panic!("{error}"));
    check_limit(&cvc5);
    check_depth(&cvc5);
    check_all(&cvc5, &[32, 64]);
}

#[test]
#[ignore = "Debian has no Bitwuzla"]
fn bitwuzla_agrees_with_the_model() {
    let bitwuzla = Backend::find_bitwuzla().unwrap_or_else(|error| panic!("{error}"));
    check_limit(&bitwuzla);
    check_depth(&bitwuzla);
    check_all(&bitwuzla, &[16, 32, 64, 128]);
}

#[test]
fn no_bits_of_a_nan_are_ruled_out() {
    let mut smt = Smt::new(&z3());
    let mut bench = Bench::without_smt();
    let (a, first) = pin(&mut bench, 0, 0x7fc0_0001, 32, false);
    let (b, second) = pin(&mut bench, 1, 0xffc0_0002, 32, false);
    let [a, b] = [a, b].map(|nan| bench.op(FloatAdd, nan, nan));
    let differ = bench.op(NotEqual, a, b);
    assert_ne!(ask(&mut smt, &mut bench, &[first, second], differ), Answer::Unsat);
}

#[test]
fn a_remainder_is_less_than_its_divisor() {
    let mut bench = Bench::with_z3_alone();
    let [a, b] = bench.variables(32);
    for (remainder, at_most) in [(UnsignedRem, UnsignedLessOrEqual), (SignedRem, SignedLessOrEqual)]
    {
        let (one, rest) = (bench.terms.constant(1, 32), bench.op(remainder, a, b));
        let (positive, too_large) = (bench.op(at_most, one, b), bench.op(at_most, b, rest));
        assert_eq!(bench.solve(&[positive], too_large), Answer::Unsat);
    }
}

#[test]
fn a_long_double_result_has_one_encoding() {
    let (odd_form, least_normal) = (1 << 63, 3 << 63);
    let mut bench = Bench::without_smt();
    let (x, pinned) = pin(&mut bench, 0, odd_form, 80, false);
    let sum = bench.op_constant(FloatAdd, x, 0);
    assert_eq!(FloatAdd.apply(80, 80, odd_form, 0), least_normal as u128);
    let differs = bench.op_constant(NotEqual, sum, least_normal);
    assert_eq!(ask(&mut Smt::new(&z3()), &mut bench, &[pinned], differs), Answer::Unsat);
}
