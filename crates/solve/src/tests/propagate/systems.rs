//! Random systems of conditions, in families that each lean on other propagators.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, mask};
use fastrand::Rng;

use crate::tests::Bench;
use crate::tests::graph::{Graph, PREDICATES, integer, operand};
use crate::{Assignment, Term, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// Every integer operator, cut, join and choice.
    Operators,
    /// Sums, extensions, overflow tests and choices, compared with each other.
    Sums,
    /// The same, with products and quotients.
    Products,
    Floats,
}

pub struct System {
    pub bench: Bench,
    pub conditions: Vec<Term>,
    pub variables: Vec<Term>,
    family: Family,
}

impl System {
    pub fn new(family: Family, widths: &[u8], random: &mut Rng) -> Self {
        let mut bench = Bench::without_smt();
        let variable = |(key, &width)| bench.terms.variable(Variable(key), width);
        let variables: Vec<_> = (0..).zip(widths).map(variable).collect();
        let (size, count) = (random.usize(2..12), random.usize(2..7));
        let mut conditions: Vec<Term> = if family == Family::Operators {
            let mut graph = Graph::new(&mut bench.terms, random, widths, widths.len() + 2 * size);
            let nodes: Vec<_> = (0..count).map(|_| graph.condition()).collect();
            nodes.into_iter().map(|node| graph.nodes[node].term).collect()
        } else {
            let (terms, checks) = (variables.clone(), Vec::new());
            let mut pool = Pool { bench: &mut bench, random, family, terms, checks };
            (0..size).for_each(|_| pool.grow());
            let conditions: Vec<_> = (0..count).map(|_| pool.condition()).collect();
            [pool.checks, conditions].concat()
        };
        // A condition that is false as it stands would test nothing.
        conditions.retain(|&condition| bench.terms.as_constant(condition).is_none());
        if conditions.is_empty() {
            return Self::new(family, widths, random);
        }
        let mut system = Self { bench, conditions, variables, family };
        system.bench.current = system.sample(random);
        system
    }

    pub fn sample(&self, random: &mut Rng) -> Assignment {
        let operator = if self.family == Family::Floats { FloatAdd } else { Add };
        let shared = integer(random, 64);
        self.assignment(|width| match random.u8(..3) {
            0 => shared.wrapping_add(random.u128(..3)) & mask(width),
            _ => operand(random, operator, width),
        })
    }

    pub fn assignment(&self, mut value: impl FnMut(u8) -> u128) -> Assignment {
        let mut assignment = Assignment::default();
        for (key, &variable) in (0..).zip(&self.variables) {
            let width = self.bench.terms.width(variable);
            assignment.set(Variable(key), width, value(width));
        }
        assignment
    }
}

struct Pool<'a> {
    bench: &'a mut Bench,
    random: &'a mut Rng,
    family: Family,
    terms: Vec<Term>,
    /// That some of the arithmetic does not overflow.
    checks: Vec<Term>,
}

impl Pool<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn any(&mut self) -> Term {
        self.terms[self.random.usize(..self.terms.len())]
    }

    /// A term as wide as `other`, or with a chance of `constants` in 8 a constant.
    fn beside(&mut self, other: Term, constants: u8) -> Term {
        let (width, is_float) = (self.bench.terms.width(other), self.family == Family::Floats);
        if self.random.u8(..8) < constants {
            let value = operand(self.random, if is_float { FloatAdd } else { Add }, width);
            return self.bench.terms.constant(value, width);
        }
        let conversion = if is_float { FloatConvert } else { self.pick(&[Resize, SignExtend]) };
        let term = self.any();
        self.bench.convert(conversion, term, width)
    }

    fn grow(&mut self) {
        let a = self.any();
        let (b, width) = (self.beside(a, 4), self.bench.terms.width(a));
        let term = match (self.family, self.random.u8(..8)) {
            (_, 0) => {
                let condition = self.condition();
                self.bench.terms.ite(condition, a, b)
            }
            (Family::Floats, 1) => {
                let size = self.pick(&[8, 32]);
                let (there, back) = (self.random.usize(..2), self.random.usize(..2));
                let whole = self.bench.convert([FloatToSigned, FloatToUnsigned][there], a, size);
                self.bench.convert([SignedToFloat, UnsignedToFloat][back], whole, width)
            }
            (Family::Floats, 2) => self.bench.op_constant(Xor, a, 1 << (width - 1)),
            (Family::Floats, 3) => self.bench.op_constant(And, a, (mask(width) >> 1) as i128),
            (Family::Floats, _) => {
                let operator = self.pick(&[FloatAdd, FloatSub, FloatMul, FloatDiv]);
                self.bench.op(operator, a, b)
            }
            (_, 1) => {
                let extension = self.pick(&[Resize, SignExtend]);
                self.bench.convert(extension, a, width.min(32) * 2)
            }
            (Family::Products, 2) => {
                let operator =
                    self.pick(&[UnsignedDiv, SignedDiv, UnsignedRem, SignedRem, And, Or]);
                self.bench.op(operator, a, b)
            }
            (Family::Products, 3..=5) => self.checked(Mul, a, b),
            (_, choice) => self.checked(if choice % 2 == 0 { Add } else { Sub }, a, b),
        };
        if self.bench.terms.as_constant(term).is_none() {
            self.terms.push(term);
        }
    }

    fn checked(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        if self.random.bool() {
            let overflows = self.bench.op(operator.overflow_test(), a, b);
            self.checks.push(self.bench.terms.not(overflows));
        }
        self.bench.op(operator, a, b)
    }

    fn condition(&mut self) -> Term {
        let comparison = self.comparison();
        if self.random.u8(..5) > 0 {
            return comparison;
        }
        let (operator, other) = (self.pick(&[Or, Or, Xor]), self.comparison());
        self.bench.op(operator, comparison, other)
    }

    fn comparison(&mut self) -> Term {
        let a = self.any();
        let b = self.beside(a, 2);
        let operator = match self.family {
            Family::Floats => FloatCompare(Relations(self.random.u8(1..15))),
            _ => self.pick(&PREDICATES[..6]),
        };
        if self.random.bool() {
            self.bench.op(operator, a, b)
        } else {
            self.bench.op(operator, b, a)
        }
    }
}
