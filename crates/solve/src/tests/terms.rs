//! Simplification keeps values, and cached facts are true.

use chaski_model::scalar::Operator::*;
use chaski_model::scalar::{mask, signed};
use fastrand::Rng;

use super::Bench;
use super::graph::{Graph, integer, operand, signatures};
use crate::tape::Tape;
use crate::{Assignment, Term, Terms, Variable};

fn facts_allow(terms: &Terms, term: Term, value: u128) -> bool {
    let ((low, high), (min, max)) = (terms.bounds(term), terms.signed_bounds(term));
    let (count, low_bits) = terms.known_low_bits(term);
    (low..=high).contains(&value)
        && (min..=max).contains(&signed(value, terms.width(term)))
        && (count == 0 || value & mask(count) == low_bits)
}

#[test]
fn every_operator_computes_what_the_model_says() {
    let (mut terms, mut random) = (Terms::new(), Rng::with_seed(1));
    for (operator, from, to) in signatures(&[1, 2, 7, 8, 16, 32, 33, 64, 65, 127, 128]) {
        for _ in 0..24 {
            let values = [(); 2].map(|()| operand(&mut random, operator, from));
            let mut assignment = Assignment::default();
            let [a, b] = [0, 1].map(|key| {
                assignment.set(Variable(key), from, values[key as usize]);
                [terms.variable(Variable(key), from), terms.constant(values[key as usize], from)]
            });
            let expected = operator.apply(from, to, values[0], values[1]);
            for (a, b) in [(a[0], b[0]), (a[0], b[1]), (a[1], b[0]), (a[1], b[1])] {
                let term = terms.apply(operator, to, a, b);
                let found = (terms.width(term), terms.evaluate(term, &assignment));
                assert_eq!(found, (to, expected), "{operator:?} of {from} bits {values:x?}");
                assert!(facts_allow(&terms, term, expected), "{operator:?} {from} {values:x?}");
            }
        }
    }
}

#[test]
fn random_graphs_keep_their_values_and_obey_their_facts() {
    let families: [&[u8]; 6] =
        [&[1, 2, 3], &[4, 4, 2, 6], &[8, 8, 32], &[8, 32, 64, 64], &[64, 65, 128], &[1, 127, 128]];
    for seed in 0..3000 {
        let (mut terms, mut random) = (Terms::new(), Rng::with_seed(seed));
        let mut values = random.fork();
        let graph = Graph::new(&mut terms, &mut random, families[seed as usize % 6], 70);
        let mut tape = Tape::default();
        graph.nodes.iter().for_each(|node| tape.push(graph.terms, node.term));
        for _ in 0..12 {
            let assignment = graph.assignment(|width| integer(&mut values, width));
            let mut simplified = Vec::new();
            tape.evaluate(&mut simplified, &assignment);
            for (index, expected) in graph.evaluate(&assignment).into_iter().enumerate() {
                let node = graph.nodes[index];
                let found = (graph.terms.width(node.term), simplified[tape.conditions[index]]);
                assert_eq!(found, (node.width, expected), "seed {seed}, {index}: {node:?}");
                assert!(facts_allow(graph.terms, node.term, expected), "seed {seed}: {node:?}");
            }
        }
    }
}

#[test]
fn depth_takes_no_stack() {
    let mut bench = Bench::without_smt();
    let [x, y] = bench.variables(32);
    let (flag, seven) = (bench.op(UnsignedLess, x, y), bench.terms.constant(7, 32));
    let mut deep = x;
    for _ in 0..50_000 {
        let next = bench.op_constant(Add, deep, 1);
        deep = bench.terms.ite(flag, seven, next);
    }
    assert_eq!(bench.terms.depth(deep), 100_000);
    assert_eq!(bench.terms.variables(deep), [(Variable(0), 32), (Variable(1), 32)]);
    let goal = bench.op_constant(Equal, deep, 50_009);
    assert_eq!(bench.model(&[], goal, [x]), [9]);
}

#[test]
fn a_key_at_two_widths_is_two_variables() {
    let mut bench = Bench::without_smt();
    let ([narrow], [wide]) = (bench.variables(8), bench.variables(32));
    let both = bench.terms.concat(narrow, wide);
    bench.current.set(Variable(0), 8, 0x1ff);
    assert_eq!(bench.terms.variables(both), [(Variable(0), 8), (Variable(0), 32)]);
    assert_eq!(bench.terms.evaluate(both, &bench.current), 0xff << 32);
    assert_eq!(size_of::<Option<Term>>(), 4);
}
