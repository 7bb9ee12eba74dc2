//! The examples of the papers on InKa and Euclide, and others that each need one technique.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use chaski_model::scalar::Operator::*;
use chaski_model::scalar::{Relations, float_from_f64};

use super::ask;
use crate::propagate::Propagate;
use crate::solver::{Context, Problem, Solver};
use crate::tests::Bench;
use crate::{Answer, Chain, Query, Term, Variable, ranges};

impl Bench {
    fn between(&mut self, term: Term, low: i128, high: i128) -> Term {
        let below = self.op_constant(SignedLess, term, low);
        let (above, at_most) =
            (self.terms.not(below), self.op_constant(SignedLessOrEqual, term, high));
        self.terms.and(above, at_most)
    }

    fn exceeds(&mut self, term: Term, limit: i128) -> Term {
        let at_most = self.op_constant(SignedLessOrEqual, term, limit);
        self.terms.not(at_most)
    }

    #[track_caller]
    fn bounds<const N: usize>(&self, conditions: &[Term], of: [Term; N]) -> [(i128, i128); N] {
        let values = ranges(&self.terms, conditions, &of).expect("not refuted");
        std::array::from_fn(|index| values[index].signed())
    }

    fn is_refuted(&self, conditions: &[Term]) -> bool {
        ranges(&self.terms, conditions, &[]).is_none()
    }

    fn label(&mut self, conditions: &[Term]) -> Answer {
        let (answer, work) = ask(&mut Propagate::last(), self, conditions);
        println!("{work} microseconds of work");
        answer
    }
}

#[test]
fn a_choice_is_propagated_backwards() {
    let mut b = Bench::without_smt();
    let [n] = b.variables(32);
    let (two, is_large) = (b.terms.constant(2, 32), b.exceeds(n, 16));
    let (double, overflows) = (b.op(Mul, two, n), b.op(SignedMulOverflows, two, n));
    let scaled = b.terms.ite(is_large, two, double);
    let (is_small, fits) = (b.terms.not(is_large), b.terms.not(overflows));
    let doubles_safely = b.terms.and(is_small, fits);
    let conditions = [b.terms.or(is_large, doubles_safely), b.exceeds(scaled, 8)];
    assert_eq!(b.bounds(&conditions, [n, scaled]), [(5, 16), (10, 32)]);
}

#[test]
fn both_sides_of_a_choice_are_joined() {
    let mut b = Bench::without_smt();
    let [x, y, flag] = b.variables(32);
    let (is_set, up, down) =
        (b.exceeds(flag, 0), b.op_constant(Add, x, 100), b.op_constant(Sub, x, 100));
    let moved = b.terms.ite(is_set, up, down);
    let conditions = [b.between(moved, 0, 10)];
    assert_eq!(b.bounds(&conditions, [x]), [(-100, 110)]);

    let sides = [(1, 20), (5, 30)].map(|(first, second)| {
        let both = [b.op_constant(Equal, x, first), b.op_constant(Equal, y, second)];
        b.terms.all(&both)
    });
    let either = b.terms.any(&sides);
    assert_eq!(b.bounds(&[either], [x, y]), [(1, 5), (20, 30)]);

    let is_less = b.op(SignedLess, x, y);
    let greatest = b.terms.ite(is_less, y, x);
    let is_too_small = b.op(SignedLess, greatest, x);
    assert!(b.is_refuted(&[is_too_small]));
}

#[test]
fn a_store_through_an_unknown_pointer_finds_its_object() {
    let mut b = Bench::without_smt();
    let ([pointer], [value, i, j, k]) = (b.variables(64), b.variables(32));
    let points_to = [1, 2, 3].map(|object| b.op_constant(Equal, pointer, object << 32));
    let [new_i, new_j, new_k] =
        [(0, i), (1, j), (2, k)].map(|(object, old)| b.terms.ite(points_to[object], value, old));
    let known = [(value, 1, 5), (i, 1, 2), (j, 5, 9), (k, 2, 2), (new_i, 3, 6), (new_j, 7, 18)];
    let mut conditions = known.map(|(term, low, high)| b.between(term, low, high)).to_vec();
    conditions.push(b.terms.or(points_to[0], points_to[1]));
    assert_eq!(
        b.bounds(&conditions, [pointer, value, new_i, j, new_j, new_k]),
        [(1 << 32, 1 << 32), (3, 5), (3, 5), (7, 9), (7, 9), (2, 2)]
    );
}

#[test]
fn slow_convergence_is_cut() {
    for width in [16, 32, 64] {
        let mut b = Bench::without_smt();
        let [x, y, z] = b.variables(width);
        let next = b.op_constant(Add, y, 1);
        let (is_next, is_same) = (b.op(Equal, x, next), b.op(Equal, x, y));
        assert!(b.is_refuted(&[is_next, is_same]));

        for (less, extension) in [(SignedLess, SignExtend), (UnsignedLess, Resize)] {
            let cycle = [b.op(less, x, y), b.op(less, y, z), b.op(less, z, x)];
            assert!(b.is_refuted(&cycle) && !b.is_refuted(&cycle[..2]));

            let [wide_x, wide_y] = [x, y].map(|it| b.convert(extension, it, width + 32));
            let (wide_next, is_above) = (b.op_constant(Add, wide_y, 1), b.op(less, y, x));
            let (is_below, wraps) = (b.op(SignedLess, wide_x, wide_next), b.op(less, next, x));
            assert!(b.is_refuted(&[is_above, is_below]));
            // Only the greatest value is above its successor.
            let values = ranges(&b.terms, &[is_same, wraps], &[x]).unwrap();
            let greatest = (1 << (width - u8::from(less == SignedLess))) - 1;
            assert_eq!(values[0].as_constant(), Some(greatest));
        }
    }
}

#[test]
fn a_product_equals_its_sum_only_by_wrapping() {
    let mut b = Bench::without_smt();
    let [x, y] = b.variables(16).map(|factor| b.convert(SignExtend, factor, 32));
    let (exact, sum) = (b.op(Mul, x, y), b.op(Add, x, y));
    let cut = b.convert(Resize, exact, 16);
    let wrapped = b.convert(SignExtend, cut, 32);
    let [exact, wrapped] = [exact, wrapped].map(|it| [b.op(Equal, it, sum), b.exceeds(it, 4)]);
    assert_eq!(b.label(&exact), Answer::Unsat);
    assert!(matches!(b.label(&wrapped), Answer::Sat(_)));
}

#[test]
fn the_small_factor_is_labelled_first() {
    let mut b = Bench::without_smt();
    let ([small], [large]) = (b.variables(8), b.variables(16));
    let [c, k] = [small, large].map(|it| b.convert(Resize, it, 32));
    let thousands = b.op_constant(UnsignedDiv, k, 1000);
    let rest = b.op(Sub, k, thousands);
    let product = b.op(Mul, c, rest);
    let [composite, prime] = [259_259, 1_000_003].map(|it| b.op_constant(Equal, product, it));
    assert!(matches!(b.label(&[composite]), Answer::Sat(_)));
    assert_eq!(b.label(&[prime]), Answer::Unsat);
}

#[test]
fn linked_sums_are_refuted_by_the_relaxation() {
    let mut b = Bench::without_smt();
    let ring = b.variables::<9>(24).map(|it| b.convert(SignExtend, it, 32));
    let pairs: [Term; 9] = std::array::from_fn(|at| b.op(Add, ring[at], ring[(at + 4) % 9]));
    let total = ring.into_iter().reduce(|sum, next| b.op(Add, sum, next)).unwrap();
    let large_pairs = pairs.map(|pair| b.exceeds(pair, 1000));
    let [too_small, least] = [4504, 4505].map(|most| {
        let is_small = b.op_constant(SignedLessOrEqual, total, most);
        [&large_pairs[..], &[is_small]].concat()
    });
    assert_eq!(b.label(&too_small), Answer::Unsat);
    assert!(matches!(b.label(&least), Answer::Sat(_)));
}

#[test]
fn one_path_among_very_many_is_found() {
    let mut b = Bench::without_smt();
    let mut score = b.terms.constant(0, 32);
    for byte in b.variables::<64>(8) {
        let (gains, loses) = (b.op_constant(Equal, byte, 66), b.op_constant(Equal, byte, 67));
        let (more, less) = (b.op_constant(Add, score, 3), b.op_constant(Sub, score, 1));
        let otherwise = b.terms.ite(loses, less, score);
        score = b.terms.ite(gains, more, otherwise);
    }
    let [near_the_top, in_a_gap] = [177, 190].map(|it| b.op_constant(Equal, score, it));
    assert!(matches!(b.label(&[near_the_top]), Answer::Sat(_)));
    assert_eq!(b.label(&[in_a_gap]), Answer::Unsat);
}

#[test]
fn floats_are_rounded_as_the_machine_does() {
    let mut b = Bench::without_smt();
    let [x] = b.variables(32);
    let mut with =
        |operator, a, value| b.op_constant(operator, a, float_from_f64(value, 32) as i128);
    let [less, equal, greater] = [Relations::LESS, Relations::EQUAL, Relations::GREATER]
        .map(|relation| FloatCompare(Relations(relation)));
    let sum = with(FloatAdd, x, 1e12);
    let absorbed = [with(greater, x, 0.0), with(equal, sum, 1e12)];
    let grows = [with(less, x, 10_000.0), with(greater, sum, 1e12)];
    let (bounds, may_be_nan) = ranges(&b.terms, &absorbed, &[x]).unwrap()[0].float();
    assert!(!may_be_nan && (32_767.0..=32_768.0).contains(&bounds.unwrap().1), "{bounds:?}");
    assert!(b.is_refuted(&grows));
}

#[test]
fn the_bits_of_a_nan_refute_nothing() {
    let mut b = Bench::without_smt();
    let [x] = b.variables(32);
    let (is_nan, sum) = (b.op_constant(Equal, x, 0x7fc0_0001), b.op(FloatAdd, x, x));
    let has_other_bits = b.op_constant(Equal, sum, 0x7fc0_1234);
    assert_eq!(b.label(&[is_nan, has_other_bits]), Answer::Unknown);
}

#[test]
fn depth_needs_no_stack() {
    let mut b = Bench::without_smt();
    let [x] = b.variables(32);
    let deep = (0..50_000).fold(x, |term, turn| b.op_constant([Add, Xor][turn % 2], term, 12_345));
    let goal = b.op_constant(Equal, deep, 77);
    assert!(ranges(&b.terms, &[goal], &[x]).unwrap()[0].as_constant().is_some());
}

#[test]
fn the_first_variables_keep_their_values_where_they_can() {
    let mut b = Bench::without_smt();
    let [x, y] = b.variables(32);
    let sum = b.op(Add, x, y);
    let goal = b.op_constant(Equal, sum, 1000);
    for (key, first) in [(0, x), (1, y)] {
        let query =
            Query { path: &[], goal, current: &b.current, first: &[first], effort: b.effort };
        let Answer::Sat(model) = b.chain.solve(&mut b.terms, &query) else { panic!("no model") };
        assert_eq!(model.get(Variable(key), 32), 0);
        b.chain.forget();
    }
}

/// Two factors of a prime, which no budget here refutes.
fn hard(b: &mut Bench) -> [Term; 2] {
    let [x, y] = b.variables(32);
    let [wide_x, wide_y] = [x, y].map(|factor| b.convert(Resize, factor, 64));
    let product = b.op(Mul, wide_x, wide_y);
    [x, b.op_constant(Equal, product, (1 << 61) - 1)]
}

#[test]
fn a_budget_is_counted_in_work() {
    let mut b = Bench::without_smt();
    let [_, goal] = hard(&mut b);
    let [least, again, more] = [0, 0, 1].map(|level| {
        b.effort.level = level;
        ask(&mut Propagate::before(()), &mut b, &[goal])
    });
    assert_eq!((&least, &more.0), (&again, &Answer::Unknown));
    assert!((2 * least.1..6 * least.1).contains(&more.1), "{least:?} {more:?}");
}

#[test]
fn a_deadline_or_a_cancellation_stops_the_search() {
    for (is_cancelled, deadline) in [(true, None), (false, Some(Instant::now()))] {
        let mut b = Bench::new(Chain::without_smt(Arc::new(AtomicBool::new(is_cancelled))));
        (b.effort.level, b.effort.deadline) = (7, deadline);
        let [_, goal] = hard(&mut b);
        assert_eq!(b.solve(&[], goal), Answer::Unknown);
        assert!(b.chain.counts().work < 1000, "{:?}", b.chain.counts());
    }
}

#[test]
fn a_deadline_stops_a_search_that_is_under_way() {
    let mut b = Bench::without_smt();
    let [_, goal] = hard(&mut b);
    // This level alone would allow minutes.
    (b.effort.level, b.effort.deadline) = (7, Some(Instant::now() + Duration::from_millis(20)));
    let (answer, work) = ask(&mut Propagate::last(), &mut b, &[goal]);
    assert!(answer == Answer::Unknown && work < 10_000_000, "{answer:?} after {work}");
}

#[test]
fn the_next_link_is_told_the_bounds() {
    /// Refutes the problem if the path alone keeps this term above 2 to the 28.
    struct Reader(Term);
    impl Solver for Reader {
        fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
            let values = ranges(context.terms, problem.path, &[self.0]).unwrap();
            if values[0].unsigned().0 > 1 << 28 { Answer::Unsat } else { Answer::Unknown }
        }
        fn forget(&mut self) {}
    }
    let mut b = Bench::without_smt();
    let [x, goal] = hard(&mut b);
    assert_eq!(ask(&mut Propagate::before(Reader(x)), &mut b, &[goal]).0, Answer::Unsat);
}
