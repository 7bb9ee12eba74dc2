//! The relaxation never loses a solution, and refutes what it is there for.

use std::sync::atomic::AtomicBool;

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{mask, signed};
use fastrand::Rng;

use super::certificate::lower_bound;
use super::form::Form;
use super::{BUDGET, Tightened, tighten};
use crate::domain::Values;
use crate::solver::Context;
use crate::tape::Tape;
use crate::terms::Shape;
use crate::tests::graph::{Graph, integer};
use crate::{Assignment, Counts, Term, Terms, Variable};

fn tape_of(terms: &Terms, conditions: &[Term]) -> Tape {
    let mut tape = Tape::default();
    conditions.iter().for_each(|&condition| tape.push(terms, condition));
    tape
}

/// The narrowed domains, or `None` for a refutation.
fn relax(tape: &Tape, mut domains: Vec<Values>) -> Option<Vec<Values>> {
    let (terms, mut counts) = (&mut Terms::new(), Counts::default());
    let mut context = Context { terms, counts: &mut counts, cancel: &AtomicBool::new(false) };
    let tightened = tighten(&mut context, tape, &domains);
    assert!(counts.work < 4 * BUDGET, "{counts:?}");
    let Tightened::Bounds(bounds) = tightened else { return None };
    for (slot, values) in bounds {
        domains[slot] = values;
    }
    Some(domains)
}

/// Domains that say only that the conditions hold, and what the terms know of themselves.
fn loose_domains(terms: &Terms, tape: &Tape) -> Vec<Values> {
    let domain = |(slot, step): (usize, &crate::tape::Step)| {
        let (low, high) = terms.signed_bounds(step.term);
        let (low, high) = if tape.conditions.contains(&slot) { (1, 1) } else { (low, high) };
        Values::from_integers(low, high, step.width)
    };
    tape.steps.iter().enumerate().map(domain).collect()
}

fn values_of(tape: &Tape, assignment: &Assignment) -> Vec<u128> {
    let mut values = Vec::new();
    tape.evaluate(&mut values, assignment);
    values
}

fn is_within(domains: &[Values], values: &[u128]) -> bool {
    domains.iter().zip(values).all(|(domain, &value)| domain.contains(value))
}

/// Loose domains, some of them cut down to a stretch around the value in `centre`.
fn domains_around(random: &mut Rng, terms: &Terms, tape: &Tape, centre: &[u128]) -> Vec<Values> {
    let mut domains = loose_domains(terms, tape);
    let (reach, share) = (random.u8(1..=64), random.u8(1..=8));
    for ((domain, step), &value) in domains.iter_mut().zip(&tape.steps).zip(centre) {
        let is_input = matches!(step.shape, Shape::Variable(_));
        if step.width <= 64 && random.u8(..if is_input { 8 } else { 24 }) < share {
            let [below, above] = [(); 2].map(|()| {
                let bits = random.u8(..=reach.min(step.width));
                random.i128(0..1 << bits)
            });
            let value = signed(value, step.width);
            let around = Values::from_integers(value - below, value + above, step.width);
            *domain = domain.meet(&around).unwrap_or(*domain);
        }
    }
    domains
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CHASKI_RELAX_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn small_systems_keep_all_that_brute_force_finds() {
    let (mut refuted, mut narrowed) = (0, 0);
    for seed in seeds(1500) {
        let (mut terms, mut random) = (Terms::new(), Rng::with_seed(seed));
        let widths: &[u8] = [&[3, 3, 3][..], &[4, 4, 1], &[2, 2, 5], &[4, 5]][seed as usize % 4];
        let mut graph = Graph::new(&mut terms, &mut random, widths, 6 + seed as usize % 13);
        let conditions = [(); 3].map(|()| graph.condition()).map(|at| graph.nodes[at].term);
        let tape = tape_of(graph.terms, &conditions);
        let all: Vec<_> = (0..1 << 9)
            .map(|mut bits: u128| {
                let next = |width| (bits & mask(width), bits >>= width).0;
                values_of(&tape, &graph.assignment(next))
            })
            .collect();
        let centre = &all[random.usize(..all.len())];
        let domains = domains_around(&mut random, &terms, &tape, centre);
        let result = relax(&tape, domains.clone());
        for solution in all.iter().filter(|values| is_within(&domains, values)) {
            assert!(result.as_ref().is_some_and(|left| is_within(left, solution)), "seed {seed}");
        }
        refuted += u32::from(result.is_none());
        narrowed += u32::from(result.is_some_and(|left| left != domains));
    }
    assert!(refuted > 100 && narrowed > 100, "{refuted} refuted, {narrowed} narrowed");
}

/// Sums, products and choices over few variables, so that the rows form cycles.
fn arithmetic(terms: &mut Terms, random: &mut Rng, width: u8) -> Vec<Term> {
    let mut numbers: Vec<_> = (0..3).map(|key| terms.variable(Variable(key), width)).collect();
    let mut conditions = Vec::new();
    for _ in 0..random.u8(3..10) {
        let [a, b, c] = [(); 3].map(|()| numbers[random.usize(..numbers.len())]);
        let bits = if random.bool() { integer(random, width) } else { random.u128(..9) };
        let b = if random.u8(..3) == 0 { terms.constant(bits, width) } else { b };
        let tests = [Equal, SignedLess, SignedLessOrEqual, UnsignedLess, UnsignedAddOverflows];
        let mut condition = terms.binary(tests[random.usize(..tests.len())], a, c);
        let operators =
            [Add, Add, Sub, Sub, Mul, Mul, SignedDiv, SignedRem, UnsignedDiv, UnsignedRem];
        numbers.push(match operators.get(random.usize(..12)) {
            Some(&operator @ (Add | Sub | Mul)) if random.bool() => {
                conditions.push(terms.binary(operator.overflow_test(), a, b));
                terms.binary(operator, a, b)
            }
            Some(&operator) => terms.binary(operator, a, b),
            None => terms.ite(condition, b, c),
        });
        let last = terms.binary(tests[random.usize(..4)], numbers[numbers.len() - 1], c);
        condition = terms.binary([And, Or, Xor][random.usize(..3)], condition, last);
        conditions.push(if random.u8(..4) == 0 { condition } else { last });
    }
    conditions
}

#[test]
fn planted_solutions_survive() {
    let mut narrowed = 0;
    for seed in seeds(1200) {
        let (mut terms, mut random) = (Terms::new(), Rng::with_seed(seed));
        let width = [5, 16, 32, 64][seed as usize % 4];
        let mut conditions = if seed % 3 == 0 {
            let widths = [width, width, width / 2];
            let mut graph = Graph::new(&mut terms, &mut random, &widths, 20);
            [(); 5].map(|()| graph.condition()).map(|at| graph.nodes[at].term).to_vec()
        } else {
            arithmetic(&mut terms, &mut random, width)
        };
        let (mut planted, is_small) = (Assignment::default(), random.bool());
        for input in tape_of(&terms, &conditions).inputs {
            let value = if is_small {
                random.i128(-40..40) as u128
            } else {
                integer(&mut random, input.width)
            };
            planted.set(input.variable, input.width, value & mask(input.width));
        }
        for condition in &mut conditions {
            if terms.evaluate(*condition, &planted) == 0 {
                *condition = terms.not(*condition);
            }
        }
        let tape = tape_of(&terms, &conditions);
        let solution = values_of(&tape, &planted);
        let mut domains = domains_around(&mut random, &terms, &tape, &solution);
        for (domain, &value) in domains.iter_mut().zip(&solution) {
            if domain.width() == 1 && random.bool() {
                *domain = Values::exactly(value, 1);
            }
        }
        let left =
            relax(&tape, domains.clone()).unwrap_or_else(|| panic!("seed {seed} is refuted"));
        assert!(is_within(&left, &solution), "seed {seed}");
        narrowed += u32::from(left != domains);
    }
    assert!(narrowed > 300, "{narrowed} narrowed");
}

#[test]
fn any_multipliers_give_a_true_bound() {
    let mut random = Rng::with_seed(1);
    for _ in 0..3000 {
        let point = [(); 3].map(|()| i128::from(random.i64(..) >> random.u8(..64)));
        let boxes = point.map(|value| (value - random.i128(0..3), value + random.i128(0..3)));
        let at_point = |form: &Form| form.range(&point.map(|value| (value, value))).unwrap().0;
        let [objective, inequalities @ ..] = [(); 4].map(|()| {
            let form =
                Form { terms: (0..3).map(|at| (at, random.i128(-9..9))).collect(), constant: 0 };
            Form { constant: -at_point(&form), ..form }
        });
        let multipliers = [(); 3].map(|()| match random.u8(..4) {
            0 => f64::from_bits(random.u64(..)),
            1 => [f64::NAN, f64::INFINITY, -1.0, 0.0][random.usize(..4)],
            _ => f64::from(random.u8(..9)) / 3.0,
        });
        let bound = lower_bound(&objective, &inequalities, &multipliers, &boxes);
        assert!(bound.is_none_or(|bound| bound <= 0), "{multipliers:?} gave {bound:?}");
    }
}

/// Conditions in the making.
#[derive(Default)]
struct Example {
    terms: Terms,
    conditions: Vec<Term>,
}

impl Example {
    fn variables<const N: usize>(&mut self, width: u8, extended: u8) -> [Term; N] {
        std::array::from_fn(|key| {
            let variable = self.terms.variable(Variable(key as u64), width);
            self.terms.apply(SignExtend, extended, variable, variable)
        })
    }

    fn require(&mut self, operator: Operator, a: Term, b: Term) {
        self.conditions.push(self.terms.binary(operator, a, b));
    }

    /// Signed arithmetic as C has it.
    fn checked(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let overflows = self.terms.binary(operator.overflow_test(), a, b);
        self.conditions.push(self.terms.not(overflows));
        self.terms.binary(operator, a, b)
    }

    /// The bounds of the first input, or `None` for a refutation.
    fn relax(&self) -> Option<(i128, i128)> {
        let tape = tape_of(&self.terms, &self.conditions);
        let mut domains = loose_domains(&self.terms, &tape);
        for &condition in &tape.conditions {
            if let Shape::Apply(Xor, negated, _) = tape.steps[condition].shape {
                domains[negated] = Values::exactly(0, 1);
            }
        }
        relax(&tape, domains).map(|domains| domains[tape.inputs[0].slot].signed())
    }
}

/// Across 0 the envelopes close in only slowly, so the search has to split there.
#[test]
fn a_product_that_equals_the_sum_is_at_most_four() {
    let for_each_sign = |least| {
        [(false, false), (false, true), (true, false), (true, true)].map(|(first, second)| {
            let mut example = Example::default();
            let [a, b] = example.variables(16, 32);
            let [product, sum] = [Mul, Add].map(|operator| example.terms.binary(operator, a, b));
            let [least, zero] = [least, 0].map(|number| example.terms.constant(number, 32));
            for (factor, is_negative) in [(a, first), (b, second)] {
                match is_negative {
                    true => example.require(SignedLess, factor, zero),
                    false => example.require(SignedLessOrEqual, zero, factor),
                }
            }
            example.require(Equal, product, sum);
            example.require(SignedLessOrEqual, least, product);
            example.relax()
        })
    };
    assert_eq!(for_each_sign(5), [None; 4]);
    assert_eq!(for_each_sign(4), [Some((2, 2)), None, None, None]);
}

#[test]
fn nothing_equals_its_successor() {
    for width in [8, 32, 64] {
        let mut example = Example::default();
        let ([x, y], one) = (example.variables(width, width), example.terms.constant(1, width));
        let next = example.terms.binary(Add, y, one);
        example.require(Equal, x, next);
        example.require(Equal, x, y);
        assert_eq!(example.relax(), None, "{width} bits");
    }
}

#[test]
fn an_order_has_no_cycle() {
    for (width, less) in
        [(32, SignedLess), (64, SignedLess), (32, UnsignedLess), (64, UnsignedLess)]
    {
        let mut example = Example::default();
        let chain: [_; 7] = example.variables(width, width);
        (0..7).for_each(|at| example.require(less, chain[at], chain[(at + 1) % 7]));
        assert_eq!(example.relax(), None, "{less:?} of {width} bits");
    }
}

#[test]
fn a_sum_is_monotonic_unless_it_may_overflow() {
    for (width, is_checked) in [(32, true), (64, true), (32, false), (64, false)] {
        let mut example = Example::default();
        let [a, b, c, d] = example.variables(width, width);
        let [small, large] = [(a, b), (c, d)].map(|(x, y)| match is_checked {
            true => example.checked(Add, x, y),
            false => example.terms.binary(Add, x, y),
        });
        example.require(SignedLess, a, c);
        example.require(SignedLess, b, d);
        example.require(SignedLess, large, small);
        assert_eq!(example.relax().is_none(), is_checked, "{width} bits");
    }
}

#[test]
fn a_half_is_not_more_than_the_whole() {
    let mut example = Example::default();
    let ([x], two) = (example.variables(32, 32), example.terms.constant(2, 32));
    let half = example.terms.binary(UnsignedDiv, x, two);
    example.require(UnsignedLess, x, half);
    assert_eq!(example.relax(), None);
}

#[test]
fn a_square_is_not_less_than_its_root() {
    let mut example = Example::default();
    let [x] = example.variables(16, 32);
    let square = example.terms.binary(Mul, x, x);
    example.require(SignedLess, square, x);
    assert_eq!(example.relax(), None);
}
