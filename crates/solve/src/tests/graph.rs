//! Random graphs of operations, built as terms and also evaluated just as they were asked for.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, mask};
use fastrand::Rng;

use crate::{Assignment, Term, Terms, Variable};

#[rustfmt::skip]
pub const ARITHMETIC: [Operator; 13] = [
    Add, Sub, Mul, UnsignedDiv, SignedDiv, UnsignedRem, SignedRem, And, Or, Xor,
    ShiftLeft, ShiftRightLogical, ShiftRightArithmetic,
];
#[rustfmt::skip]
pub const PREDICATES: [Operator; 11] = [
    Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual, SignedLess, SignedLessOrEqual,
    SignedAddOverflows, SignedSubOverflows, SignedMulOverflows,
    UnsignedAddOverflows, UnsignedMulOverflows,
];
const ON_BITS: [Operator; 5] = [CountOnes, LeadingZeros, TrailingZeros, SwapBytes, ReverseBits];
const FLOAT_WIDTHS: [u8; 5] = [16, 32, 64, 80, 128];

/// Every operator, with the widths of its operands and its result.
pub fn signatures(integer_widths: &[u8]) -> Vec<(Operator, u8, u8)> {
    let mut all = Vec::new();
    for &from in integer_widths {
        all.extend(ARITHMETIC.iter().chain(&ON_BITS).map(|&operator| (operator, from, from)));
        all.extend(PREDICATES.map(|operator| (operator, from, 1)));
        for &to in integer_widths {
            all.extend([(Resize, from, to), (SignExtend, from, to)]);
        }
        for float in FLOAT_WIDTHS {
            all.extend([(SignedToFloat, from, float), (UnsignedToFloat, from, float)]);
            all.extend([(FloatToSigned, float, from), (FloatToUnsigned, float, from)]);
        }
    }
    for from in FLOAT_WIDTHS {
        all.extend([FloatAdd, FloatSub, FloatMul, FloatDiv].map(|operator| (operator, from, from)));
        all.extend((0..16).map(|relations| (FloatCompare(Relations(relations)), from, 1)));
        all.extend(FLOAT_WIDTHS.map(|to| (FloatConvert, from, to)));
    }
    // C has no signed type of one bit to convert a float to.
    all.retain(|&(operator, _, to)| (operator, to) != (FloatToSigned, 1));
    all
}

/// Bits that are often near an edge.
pub fn integer(random: &mut Rng, width: u8) -> u128 {
    let centre = match random.u8(..6) {
        0 | 1 => 0,
        2 => 1 << (width - 1),
        3 => 1 << random.u8(..width),
        4 => random.u128(..=u128::from(width)),
        _ => random.u128(..),
    };
    centre.wrapping_add_signed([0, 0, 1, -1, 2, -2][random.usize(..6)]) & mask(width)
}

pub fn operand(random: &mut Rng, operator: Operator, width: u8) -> u128 {
    if !operator.is_float() || matches!(operator, SignedToFloat | UnsignedToFloat) {
        return integer(random, width);
    }
    let magnitude = match random.u8(..5) {
        0 => [0.0, f64::INFINITY, f64::NAN][random.usize(..3)],
        1 => 2_f64.powi([0, 1, 7, 8, 31, 32, 63, 64, 127, 128][random.usize(..10)]),
        2 => random.f64() * 300.0,
        _ => return integer(random, width) ^ u128::from(random.bool()) << (width - 17.min(width)),
    };
    float_from_f64(if random.bool() { magnitude } else { -magnitude }, width)
}

#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    Constant(u128),
    Variable(Variable),
    Apply(Operator, usize, usize),
    Ite(usize, usize, usize),
    Extract(usize, u8),
    Concat(usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub recipe: Recipe,
    pub width: u8,
    pub term: Term,
}

pub struct Graph<'a> {
    pub nodes: Vec<Node>,
    pub terms: &'a mut Terms,
    pub random: &'a mut Rng,
    widths: &'a [u8],
}

impl<'a> Graph<'a> {
    /// A graph over one variable of each of the `widths`, which its operations also prefer.
    pub fn new(terms: &'a mut Terms, random: &'a mut Rng, widths: &'a [u8], size: usize) -> Self {
        let mut graph = Self { nodes: Vec::new(), terms, random, widths };
        for (key, &width) in widths.iter().enumerate() {
            graph.add(Recipe::Variable(Variable(key as u64)), width);
        }
        while graph.nodes.len() < size {
            graph.grow();
        }
        graph
    }

    pub fn assignment(&self, mut value: impl FnMut(u8) -> u128) -> Assignment {
        let mut assignment = Assignment::default();
        for (key, &width) in self.widths.iter().enumerate() {
            assignment.set(Variable(key as u64), width, value(width));
        }
        assignment
    }

    /// The value of each node.
    pub fn evaluate(&self, assignment: &Assignment) -> Vec<u128> {
        let mut values: Vec<u128> = Vec::with_capacity(self.nodes.len());
        for &Node { recipe, width, .. } in &self.nodes {
            values.push(match recipe {
                Recipe::Constant(value) => value,
                Recipe::Variable(variable) => assignment.get(variable, width),
                Recipe::Apply(op, a, b) => {
                    op.apply(self.nodes[a].width, width, values[a], values[b])
                }
                Recipe::Ite(c, a, b) => values[if values[c] == 1 { a } else { b }],
                Recipe::Extract(a, low) => values[a] >> low & mask(width),
                Recipe::Concat(a, b) => values[a] << self.nodes[b].width | values[b],
            });
        }
        values
    }

    pub fn condition(&mut self) -> usize {
        let a = self.any();
        let b = self.of_width(self.nodes[a].width);
        let (a, b) = if self.random.bool() { (a, b) } else { (b, a) };
        let last = if self.random.bool() { 6 } else { PREDICATES.len() };
        let operator = PREDICATES[self.random.usize(..last)];
        self.add(Recipe::Apply(operator, a, b), 1)
    }

    fn add(&mut self, recipe: Recipe, width: u8) -> usize {
        let term = |index: usize| self.nodes[index].term;
        let term = match recipe {
            Recipe::Constant(value) => self.terms.constant(value, width),
            Recipe::Variable(variable) => self.terms.variable(variable, width),
            Recipe::Apply(operator, a, b) => self.terms.apply(operator, width, term(a), term(b)),
            Recipe::Ite(c, a, b) => self.terms.ite(term(c), term(a), term(b)),
            Recipe::Extract(a, low) => self.terms.extract(term(a), low, width),
            Recipe::Concat(a, b) => self.terms.concat(term(a), term(b)),
        };
        self.nodes.push(Node { recipe, width, term });
        self.nodes.len() - 1
    }

    /// Mostly a recent node, and seldom a constant.
    fn any(&mut self) -> usize {
        let first = if self.random.bool() { self.nodes.len().saturating_sub(5) } else { 0 };
        let tries: [usize; 4] = std::array::from_fn(|_| self.random.usize(first..self.nodes.len()));
        let varies = |&index: &usize| self.terms.as_constant(self.nodes[index].term).is_none();
        tries.into_iter().find(varies).unwrap_or(0)
    }

    fn of_width(&mut self, width: u8) -> usize {
        if self.random.u8(..5) < 3 {
            let tries: [usize; 6] = std::array::from_fn(|_| self.any());
            if let Some(found) = tries.into_iter().find(|&i| self.nodes[i].width == width) {
                return found;
            }
        }
        let value = integer(self.random, width);
        self.add(Recipe::Constant(value), width)
    }

    fn grow(&mut self) {
        let a = self.any();
        let width = self.nodes[a].width;
        match self.random.u8(..16) {
            0..=5 => {
                let last = if self.random.bool() { 3 } else { ARITHMETIC.len() };
                let (operator, b) = (ARITHMETIC[self.random.usize(..last)], self.of_width(width));
                let (a, b) = if self.random.u8(..4) == 0 { (b, a) } else { (a, b) };
                self.add(Recipe::Apply(operator, a, b), width)
            }
            6 | 7 => self.condition(),
            8..=10 => {
                let operator = if self.random.bool() { Resize } else { SignExtend };
                let to = self.widths[self.random.usize(..self.widths.len())];
                self.add(Recipe::Apply(operator, a, a), to)
            }
            11 | 12 => {
                let c = if self.random.bool() { self.condition() } else { self.of_width(1) };
                let (x, y) = (self.of_width(width), self.of_width(width));
                self.add(Recipe::Ite(c, x, y), width)
            }
            13 => self.cut_and_join(a),
            14 => {
                let b = self.any();
                match width.checked_add(self.nodes[b].width) {
                    Some(sum @ ..=128) => self.add(Recipe::Concat(a, b), sum),
                    _ => a,
                }
            }
            _ => {
                let operator = ON_BITS[self.random.usize(..ON_BITS.len())];
                self.add(Recipe::Apply(operator, a, a), width)
            }
        };
    }

    /// Cuts out some neighbouring pieces, and joins them from one end or the other.
    fn cut_and_join(&mut self, whole: usize) -> usize {
        let width = self.nodes[whole].width;
        let (mut low, mut pieces) = (self.random.u8(..width) / 2, Vec::new());
        while low < width && pieces.len() < 3 {
            let size = self.random.u8(1..=width - low);
            pieces.push(self.add(Recipe::Extract(whole, low), size));
            low += size;
        }
        let from_top = self.random.bool();
        if from_top {
            pieces.reverse();
        }
        pieces[1..].iter().fold(pieces[0], |joined, &piece| {
            let (high, low) = if from_top { (joined, piece) } else { (piece, joined) };
            self.add(Recipe::Concat(high, low), self.nodes[high].width + self.nodes[low].width)
        })
    }
}
