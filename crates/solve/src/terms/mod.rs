//! Hash-consed bit-vector terms, simplified as they are built.
//!
//! A term has 1 to 128 bits. A condition has one, and a float is its encoding. Terms are thousands
//! deep, so nothing here recurses on their depth.

mod arithmetic;
mod bits;
mod choice;
mod compare;
mod facts;
mod recent;
mod transfer;
mod upper;
mod walk;

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use chaski_model::scalar::{Operator, mask};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Variable;
use crate::domain::Values;
use facts::{Facts, PackedFacts};
use recent::Recent;

/// How many rewrites may be under way at once. Beyond it, terms are stored as they come.
const MAX_NESTED_REWRITES: u8 = 40;

/// A term of one [`Terms`]. Its operands sort before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(NonZeroU32);

impl Term {
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The outermost operation of a term, over operands of type `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape<T = Term> {
    Constant(Bits),
    Variable(Variable),
    /// A unary operator has its operand twice. `Resize` and `SignExtend` always widen.
    Apply(Operator, T, T),
    Ite(T, T, T),
    /// The operand's bits from the given one upwards.
    Extract(T, u8),
    /// The high part, then the low part.
    Concat(T, T),
}

/// A `u128` without its alignment, which would make every term larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits(u64, u64);

impl Bits {
    pub fn get(self) -> u128 {
        u128::from(self.0) << 64 | u128::from(self.1)
    }
}

struct Node {
    shape: Shape,
    facts: PackedFacts,
    depth: u32,
    width: u8,
    has_float: bool,
}

/// The store of terms. Equal operations on equal operands give the same [`Term`].
#[derive(Default)]
pub struct Terms {
    nodes: Vec<Node>,
    table: HashTable<Term>,
    nested_rewrites: u8,
    recent: Recent,
}

impl Terms {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The low `width` bits of `bits`.
    pub fn constant(&mut self, bits: u128, width: u8) -> Term {
        let bits = bits & mask(width);
        let shape = Shape::Constant(Bits((bits >> 64) as u64, bits as u64));
        self.remembered(shape, width, |terms| terms.intern(shape, width))
    }

    pub fn variable(&mut self, variable: Variable, width: u8) -> Term {
        self.intern(Shape::Variable(variable), width)
    }

    /// The term for [`Operator::apply`]. The operands of a binary operator have the same width,
    /// which is also `to` unless it is a predicate. A unary operator ignores `b`.
    pub fn apply(&mut self, operator: Operator, to: u8, a: Term, b: Term) -> Term {
        self.remembered(Shape::Apply(operator, a, b), to, |terms| {
            if operator.is_unary() {
                return terms.unary(operator, to, a);
            }
            debug_assert!(
                operator.is_predicate() || to == terms.width(a),
                "{operator:?} keeps widths"
            );
            let result = terms.binary(operator, a, b);
            terms.resize(result, to)
        })
    }

    pub fn not(&mut self, condition: Term) -> Term {
        let width = self.width(condition);
        let ones = self.constant(u128::MAX, width);
        self.apply(Operator::Xor, width, condition, ones)
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary(Operator::And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.binary(Operator::Or, a, b)
    }

    pub fn all(&mut self, conditions: &[Term]) -> Term {
        let always = self.constant(1, 1);
        conditions.iter().rev().fold(always, |all, condition| self.and(*condition, all))
    }

    pub fn any(&mut self, conditions: &[Term]) -> Term {
        let never = self.constant(0, 1);
        conditions.iter().rev().fold(never, |any, condition| self.or(*condition, any))
    }

    /// A condition that holds if a term is among `values`, and perhaps for some more.
    pub fn within(&mut self, term: Term, values: &Values) -> Term {
        use Operator::*;
        let (width, (zeros, ones)) = (values.width(), values.known_bits());
        let (unsigned, (low, high)) = (values.unsigned(), values.signed());
        let ranges = [
            (unsigned.0, unsigned.1 - unsigned.0),
            (low as u128 & mask(width), high.abs_diff(low)),
        ];
        let mut conditions = Vec::new();
        for ((start, span), less) in
            ranges.into_iter().zip([UnsignedLessOrEqual, SignedLessOrEqual])
        {
            let [first, last] =
                [start, start.wrapping_add(span)].map(|bits| self.constant(bits, width));
            if less == UnsignedLessOrEqual || ranges[0] != ranges[1] {
                conditions.extend([self.binary(less, first, term), self.binary(less, term, last)]);
            }
        }
        // The bits above those in which the bounds differ follow from them.
        let known = (zeros | ones)
            & u128::MAX.checked_shr((unsigned.0 ^ unsigned.1).leading_zeros()).unwrap_or(0);
        let kept = self.with_constant(And, term, known);
        conditions.push(self.with_constant(Equal, kept, ones & known));
        self.all(&conditions)
    }

    pub fn width(&self, term: Term) -> u8 {
        self.node(term).width
    }

    pub fn as_constant(&self, term: Term) -> Option<u128> {
        match self.node(term).shape {
            Shape::Constant(bits) => Some(bits.get()),
            _ => None,
        }
    }

    /// The number of operations on the longest way down to a constant or variable.
    pub fn depth(&self, term: Term) -> u32 {
        self.node(term).depth
    }

    /// Whether a floating-point operation occurs anywhere in the term.
    pub fn has_float(&self, term: Term) -> bool {
        self.node(term).has_float
    }

    /// An inclusive unsigned range that holds every value of the term.
    pub fn bounds(&self, term: Term) -> (u128, u128) {
        self.facts(term).unsigned
    }

    /// An inclusive signed range that holds every value of the term.
    pub fn signed_bounds(&self, term: Term) -> (i128, i128) {
        self.facts(term).signed
    }

    /// How many of the lowest bits are the same in every value of the term, and those bits.
    pub fn known_low_bits(&self, term: Term) -> (u8, u128) {
        let low = self.facts(term).low;
        (low.count, low.value)
    }

    pub fn shape(&self, term: Term) -> Shape {
        self.node(term).shape
    }

    fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    fn facts(&self, term: Term) -> Facts {
        let node = self.node(term);
        match node.shape {
            Shape::Constant(bits) => Facts::exactly(bits.get(), node.width),
            _ => node.facts.unpack(node.width),
        }
    }

    fn unary(&mut self, operator: Operator, to: u8, a: Term) -> Term {
        use Operator::*;
        let from = self.width(a);
        if let Some(value) = self.as_constant(a) {
            return self.constant(operator.apply(from, to, value, value), to);
        }
        match (operator, self.shape(a)) {
            (Resize | SignExtend, _) if to <= from => self.extract(a, 0, to),
            (FloatConvert, _) if to == from => a,
            (SwapBytes, _) if to == from && from == 8 => a,
            (SwapBytes | ReverseBits, Shape::Apply(inner, x, _))
                if inner == operator && to == from && from.is_multiple_of(8) =>
            {
                x
            }
            (CountOnes | LeadingZeros | TrailingZeros | SwapBytes | ReverseBits, _)
                if to != from =>
            {
                let result = self.unary(operator, from, a);
                self.resize(result, to)
            }
            _ => self.rewrite(Shape::Apply(operator, a, a), to, |terms| match operator {
                Resize | SignExtend => terms.simplify_extension(operator, a, to),
                _ => terms.map_choice(a, to, |value| operator.apply(from, to, value, value)),
            }),
        }
    }

    pub(crate) fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let from = self.width(a);
        debug_assert_eq!(from, self.width(b), "the operands of {operator:?}");
        let to = if operator.is_predicate() { 1 } else { from };
        let (a, b) = match (self.as_constant(a), self.as_constant(b)) {
            (Some(a), Some(b)) => return self.constant(operator.apply(from, to, a, b), to),
            (Some(_), None) if commutes(operator) => (b, a),
            (None, None) if commutes(operator) && b < a => (b, a),
            _ => (a, b),
        };
        self.rewrite(Shape::Apply(operator, a, b), to, |terms| {
            terms.apply_to_choice(operator, to, a, b).or_else(|| {
                if operator.is_predicate() {
                    terms.simplify_predicate(operator, a, b)
                } else {
                    terms.simplify_arithmetic(operator, a, b)
                }
            })
        })
    }

    fn with_constant(&mut self, operator: Operator, a: Term, b: u128) -> Term {
        let b = self.constant(b, self.width(a));
        self.binary(operator, a, b)
    }

    fn resize(&mut self, term: Term, to: u8) -> Term {
        if self.width(term) == to { term } else { self.unary(Operator::Resize, to, term) }
    }

    /// The term that `rules` finds for `shape`, or else `shape` itself.
    fn rewrite(
        &mut self,
        shape: Shape,
        width: u8,
        rules: impl FnOnce(&mut Self) -> Option<Term>,
    ) -> Term {
        // Runs repeat each other, and what is stored has been through the rules already.
        if let Some(known) = self.find(shape, width) {
            return known;
        }
        if self.nested_rewrites == MAX_NESTED_REWRITES {
            return self.insert(shape, width);
        }
        self.nested_rewrites += 1;
        let simpler = rules(self);
        self.nested_rewrites -= 1;
        simpler.unwrap_or_else(|| self.intern(shape, width))
    }

    fn intern(&mut self, shape: Shape, width: u8) -> Term {
        self.find(shape, width).unwrap_or_else(|| self.insert(shape, width))
    }

    fn find(&self, shape: Shape, width: u8) -> Option<Term> {
        let same = |&term: &Term| self.node(term).shape == shape && self.width(term) == width;
        self.table.find(hash(shape, width), same).copied()
    }

    /// Stores a new term, unless it can have only one value.
    fn insert(&mut self, shape: Shape, width: u8) -> Term {
        debug_assert!((1..=128).contains(&width), "a term of {width} bits");
        let facts = self.derive_facts(shape, width);
        if let Some(value) = facts.only_value()
            && !matches!(shape, Shape::Constant(_))
        {
            return self.constant(value, width);
        }
        let mut depth = 0;
        let mut has_float = matches!(shape, Shape::Apply(operator, ..) if operator.is_float());
        for operand in shape.operands() {
            depth = depth.max(self.depth(operand) + 1);
            has_float |= self.has_float(operand);
        }
        let index = u32::try_from(self.nodes.len()).expect("memory runs out before indices do");
        let term = Term(NonZeroU32::MIN.saturating_add(index));
        self.nodes.push(Node { shape, facts: facts.pack(), depth, width, has_float });
        self.table.insert_unique(hash(shape, width), term, |term| {
            let node = &self.nodes[term.index()];
            hash(node.shape, node.width)
        });
        term
    }
}

fn hash(shape: Shape, width: u8) -> u64 {
    FxBuildHasher.hash_one((shape, width))
}

/// Float operations do not commute: of two NaNs, the first gives the result its bits.
fn commutes(operator: Operator) -> bool {
    use Operator::*;
    matches!(operator, Add | Mul | And | Or | Xor | Equal | NotEqual)
        || matches!(operator, SignedAddOverflows | SignedMulOverflows)
        || matches!(operator, UnsignedAddOverflows | UnsignedMulOverflows)
}
