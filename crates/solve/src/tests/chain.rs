//! The chain's verdicts are right, its models are plain, and easy queries need no SMT solver.

use std::sync::Arc;

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, float_to_f64, mask};
use fastrand::Rng;

use super::graph::Graph;
use super::{Bench, z3};
use crate::concrete::Concrete;
use crate::smt::Smt;
use crate::{Answer, Chain, Counts, Effort, Query, Term, Variable};

const EQUAL: Operator = FloatCompare(Relations(Relations::EQUAL));
const GREATER: Operator = FloatCompare(Relations(Relations::GREATER));
const LESS: Operator = FloatCompare(Relations(Relations::LESS));

fn with_float(bench: &mut Bench, operator: Operator, a: Term, b: f64) -> Term {
    bench.op_constant(operator, a, float_from_f64(b, bench.terms.width(a)) as i128)
}

#[test]
fn verdicts_agree_with_brute_force() {
    assert_eq!(check_against_brute_force(Bench::with_z3().chain).smt_queries, 0);
    let unaided = Chain::around(Concrete(Smt::new(&z3())), Arc::default());
    assert!(check_against_brute_force(unaided).smt_queries > 50);
}

/// One chain answers many queries on each graph, so that what it keeps between them is tested too.
fn check_against_brute_force(mut chain: Chain) -> Counts {
    let mut terms = crate::Terms::new();
    let effort = Effort { level: 3, deadline: None };
    let mut verdicts = [0; 2];
    for seed in 0..240 {
        let widths: &[u8] = [&[3, 3, 3][..], &[1, 2, 2, 2, 2], &[9], &[4, 5]][seed % 4];
        let mut random = Rng::with_seed(seed as u64);
        let mut graph = Graph::new(&mut terms, &mut random, widths, 10 + seed % 20);
        let conditions: Vec<_> = (0..10).map(|_| graph.condition()).collect();
        let assignment = |mut bits: u128| {
            graph.assignment(|width| {
                let value = bits & mask(width);
                bits >>= width;
                value
            })
        };
        let assignments: Vec<_> = (0..512).map(assignment).collect();
        let table: Vec<_> = assignments.iter().map(|values| graph.evaluate(values)).collect();
        for _ in 0..24 {
            // Mostly the current values satisfy the path, as they do after a run.
            let run = graph.random.usize(..512);
            let current = &assignments[if graph.random.u8(..4) == 0 { 0 } else { run }];
            let mut wanted: Vec<_> = conditions.iter().map(|&c| (c, table[run][c])).collect();
            wanted.truncate(graph.random.usize(1..=10));
            let flipped = wanted.len() - 1;
            wanted[flipped].1 ^= 1;
            let mut literal = |&(index, value): &(usize, u128)| {
                let term = graph.nodes[index].term;
                if value == 1 { term } else { graph.terms.not(term) }
            };
            let literals: Vec<_> = wanted.iter().map(&mut literal).collect();
            let query = Query {
                path: &literals[..flipped],
                goal: literals[flipped],
                current,
                first: &[],
                effort,
            };
            let fits = |values: &Vec<u128>| wanted.iter().all(|&(c, value)| values[c] == value);
            match chain.solve(graph.terms, &query) {
                Answer::Sat(changes) => {
                    let mut model = current.clone();
                    model.update(&changes);
                    assert!(fits(&graph.evaluate(&model)), "seed {seed}");
                    verdicts[0] += 1;
                }
                Answer::Unsat => {
                    assert!(!table.iter().any(fits), "seed {seed}");
                    verdicts[1] += 1;
                }
                Answer::Unknown => panic!("seed {seed} is undecided"),
            }
        }
        if seed % 7 == 0 {
            terms = crate::Terms::new();
            chain.forget();
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
    chain.counts()
}

#[test]
fn unrelated_variables_are_left_out() {
    let mut b = Bench::without_smt();
    let [x, y, z] = b.variables(32);
    b.current.set(Variable(2), 32, 77);
    let path = [b.op_constant(Equal, z, 77), b.op(Equal, x, y)];
    let goal = b.op_constant(Equal, x, 0x1234_5678);
    let Answer::Sat(model) = b.solve(&path, goal) else { panic!("no model") };
    let mut values: Vec<_> = model.iter().collect();
    values.sort_unstable();
    assert_eq!(values, [(Variable(0), 32, 0x1234_5678), (Variable(1), 32, 0x1234_5678)]);
}

#[test]
fn magic_numbers_are_inverted() {
    let mut b = Bench::without_smt();
    let [x] = b.variables(64);
    let scaled = b.op_constant(Mul, x, 0x9e37_79b9_7f4a_7c15);
    let mixed = b.op_constant(Xor, scaled, 0x5555);
    let swapped = b.convert(SwapBytes, mixed, 64);
    let goal = b.op_constant(Equal, swapped, 0x0123_4567_89ab_cdef);
    assert_eq!(b.model(&[], goal, [swapped]), [0x0123_4567_89ab_cdef]);

    let bytes: [Term; 4] = b.variables(8);
    let mut shifted = b.terms.constant(0, 32);
    for byte in bytes {
        let (high, low) = (b.op_constant(ShiftLeft, shifted, 8), b.convert(Resize, byte, 32));
        shifted = b.op(Or, high, low);
    }
    let loaded = bytes.into_iter().reduce(|high, low| b.terms.concat(high, low)).unwrap();
    for word in [shifted, loaded] {
        let goal = b.op_constant(Equal, word, 0x7f45_4c46);
        assert_eq!(b.model(&[], goal, bytes), [0x7f, 0x45, 0x4c, 0x46]);
    }
}

#[test]
fn a_byte_is_settled_by_enumeration() {
    let mut b = Bench::without_smt();
    let [index, other] = b.variables(8);
    let mut entry = b.terms.constant(0, 16);
    for position in 0..256 {
        let value = b.terms.constant(position * position, 16);
        let here = b.op_constant(Equal, index, position as i128);
        entry = b.terms.ite(here, value, entry);
    }
    let path = [b.op(UnsignedLessOrEqual, other, index)];
    let [square, no_square] = [40_000, 40_001].map(|value| b.op_constant(Equal, entry, value));
    assert_eq!(b.model(&path, square, [index]), [200]);
    assert_eq!(b.solve(&path, no_square), Answer::Unsat);
}

#[test]
fn floats_and_products_are_found_without_smt() {
    for width in [32, 64, 80] {
        let mut b = Bench::without_smt();
        let [x, y] = b.variables(width);
        let square = b.op(FloatMul, x, x);
        let cubic = b.op(FloatMul, square, x);
        let sum = b.op(FloatAdd, cubic, square);
        let (above, below) =
            (with_float(&mut b, GREATER, sum, 1234.5), with_float(&mut b, LESS, sum, 1234.6));
        let window = b.terms.and(above, below);
        let found = float_to_f64(b.model(&[], window, [x])[0], width);
        assert!((found - 10.4043).abs() < 0.001, "{found}");

        let unordered = b.op(FloatCompare(Relations(Relations::UNORDERED)), x, x);
        assert!(float_to_f64(b.model(&[], unordered, [x])[0], width).is_nan());
        let next = with_float(&mut b, FloatAdd, y, 1.0);
        let absorbs = b.op(EQUAL, next, y);
        assert!(float_to_f64(b.model(&[], absorbs, [y])[0], width).abs() > 1e7);
    }
    let mut b = Bench::without_smt();
    let [x] = b.variables(32);
    let wide = b.convert(Resize, x, 64);
    let square = b.op(Mul, wide, wide);
    let goal = b.op_constant(Equal, square, 123_457 * 123_457);
    assert_eq!(b.model(&[], goal, [x]), [123_457]);
}

#[test]
fn counters_are_brought_to_their_totals() {
    for (nominal, factor, lead) in [(40, 1, 6), (7, 2, 3), (20, 3, -4), (1, 1, -61)] {
        let mut b = Bench::without_smt();
        let mut counts = [b.terms.constant(0, 32); 3];
        for cell in b.variables::<64>(16) {
            let [is_low, fits] = [3000, 3051].map(|limit| b.op_constant(UnsignedLess, cell, limit));
            let more = counts.map(|count| b.op_constant(Add, count, 1));
            let unless_low =
                [b.terms.ite(fits, more[1], counts[1]), b.terms.ite(fits, counts[2], more[2])];
            counts = [
                b.terms.ite(is_low, more[0], counts[0]),
                b.terms.ite(is_low, counts[1], unless_low[0]),
                b.terms.ite(is_low, counts[2], unless_low[1]),
            ];
        }
        let scaled = b.op_constant(Mul, counts[2], factor);
        let wanted = b.op_constant(Add, scaled, lead);
        let (path, goal) =
            ([b.op_constant(Equal, counts[1], nominal)], b.op(Equal, counts[0], wanted));
        let [low, _, high] = b.model(&path, goal, counts).map(|count| count as i128);
        assert_eq!((low + high, low - factor * high), (64 - nominal, lead));
    }
}

#[test]
fn models_are_small_and_change_little() {
    let mut b = Bench::with_z3();
    let [x, y, z] = b.variables(32);
    b.current.set(Variable(2), 32, 500);
    let sum = b.op(Add, x, y);
    let path = [b.op(UnsignedLess, x, z), b.op_constant(NotEqual, z, 3)];
    let goal = b.op_constant(UnsignedLess, x, 100);
    let goal = b.terms.not(goal);
    assert_eq!(b.model(&path, goal, [x, z]), [100, 500]);

    let (mixed, product) = (b.op(Xor, x, y), b.op(Mul, x, y));
    let path = [b.op_constant(Equal, sum, 100), b.op_constant(NotEqual, product, 0)];
    let goal = b.op_constant(Equal, mixed, 26);
    assert!(b.model(&path, goal, [x, y]).iter().all(|&value| value < 100));

    let [real] = b.variables(64);
    let goal = with_float(&mut b, GREATER, real, 41.3);
    assert_eq!(b.model(&[], goal, [real]), [42_f64.to_bits().into()]);
}

#[test]
fn a_refutation_serves_longer_paths() {
    let mut b = Bench::with_z3_alone();
    let [x, y, z] = b.variables(32);
    let path =
        [b.op(UnsignedLessOrEqual, x, y), b.op(UnsignedLessOrEqual, y, z), b.op(Equal, x, z)];
    let goal = b.op(UnsignedLess, z, x);
    for length in [2, 2, 3] {
        assert_eq!(b.solve(&path[..length], goal), Answer::Unsat);
    }
    assert_eq!(b.chain.counts().smt_queries, 1);
    assert!(matches!(b.solve(&path[..1], goal), Answer::Sat(_)));
}

#[test]
fn a_long_loop_is_cheap_at_every_turn() {
    let mut b = Bench::without_smt();
    let [count] = b.variables(32);
    b.current.set(Variable(0), 32, 1000);
    let exits: Vec<_> =
        (0..1000).map(|turn| b.op_constant(SignedLessOrEqual, count, turn)).collect();
    let path: Vec<_> = exits.iter().map(|&exit| b.terms.not(exit)).collect();
    for turn in (0..1000).step_by(7) {
        assert_eq!(b.model(&path[..turn], exits[turn], [count]), [turn as u128]);
    }
}

#[test]
fn a_hard_query_is_repeated_only_with_more_effort() {
    let mut b = Bench::with_z3();
    let [x, y] = b.variables(32).map(|factor| b.convert(Resize, factor, 64));
    let product = b.op(Mul, x, y);
    let goal = b.op_constant(Equal, product, (1 << 61) - 1);
    for (level, smt_queries) in [(0, 1), (0, 1), (1, 2), (0, 2)] {
        b.effort.level = level;
        assert_eq!(b.solve(&[], goal), Answer::Unknown);
        assert_eq!(b.chain.counts().smt_queries, smt_queries);
    }
    assert_eq!(b.chain.counts().smt_failures, 0);
}

#[test]
fn guessing_at_a_long_tally_is_bounded() {
    let mut terms = crate::Terms::new();
    let [zero, one, letter, wanted] = [0, 1, 97, 1 << 20].map(|it| terms.constant(it, 32));
    let total = (0..4000).fold(zero, |total, element| {
        let element = terms.variable(Variable(element), 32);
        let (is_letter, more) =
            (terms.binary(Equal, element, letter), terms.binary(Add, total, one));
        let mixed = terms.binary(Mul, total, total);
        terms.ite(is_letter, more, mixed)
    });
    let goal = terms.binary(Equal, total, wanted);
    let effort = Effort { level: 0, deadline: None };
    let mut chain = Chain::around(Concrete(GivesUp), Arc::default());
    chain.solve(
        &mut terms,
        &Query { path: &[], goal, current: &Default::default(), first: &[], effort },
    );
    // In microseconds, as the chain reckons them.
    assert!(chain.counts().work < 1_000_000, "{:?}", chain.counts());
}

struct GivesUp;

impl crate::solver::Solver for GivesUp {
    fn solve(&mut self, _: &mut crate::solver::Context, _: &crate::solver::Problem) -> Answer {
        Answer::Unknown
    }

    fn forget(&mut self) {}
}
