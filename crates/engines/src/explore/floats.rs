//! Writes the terms that are floats, or are made from them, as C.

use chaski_exec::symbolic::Meaning;
use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_to_f64, mask};
use chaski_model::types::TypeKind;
use chaski_solve::{Shape, Term};

use super::expression::{Expression, Level, Promoted};
use super::integers::Writer;

fn float_type(bits: u8) -> &'static str {
    match bits {
        16 => "_Float16",
        32 => "float",
        64 => "double",
        80 => "long double",
        _ => "__float128",
    }
}

impl Writer<'_> {
    /// A term read as a float.
    pub fn float(&mut self, term: Term) -> Expression {
        let width = self.terms.width(term);
        let is_constant = |term, bits| self.terms.as_constant(term) == Some(bits);
        match self.terms.shape(term) {
            Shape::Constant(bits) => self.constant(literal(bits.get(), width)),
            Shape::Variable(variable) => {
                let name = self.names.variable(variable, width);
                match name.meaning {
                    Meaning::Typed(ty) if matches!(self.types[ty].kind, TypeKind::Float { .. }) => {
                        self.variable(name.text)
                    }
                    _ => self.reinterpreted(term),
                }
            }
            _ if self.room == 0 => Expression::atom("…", 0),
            Shape::Apply(Xor, a, b) if is_constant(b, 1 << (width - 1)) && self.take_room() => {
                self.float(a).prefixed("-")
            }
            shape => {
                self.take_room();
                self.float_operation(shape, width).unwrap_or_else(|| self.reinterpreted(term))
            }
        }
    }

    fn float_operation(&mut self, shape: Shape, width: u8) -> Option<Expression> {
        Some(match shape {
            Shape::Ite(condition, yes, no) => {
                self.truth(condition).choose(self.float(yes), self.float(no))
            }
            Shape::Apply(FloatAdd, a, b) => self.float(a).binary("+", self.float(b)),
            Shape::Apply(FloatSub, a, b) => self.float(a).binary("-", self.float(b)),
            Shape::Apply(FloatMul, a, b) => self.float(a).binary("*", self.float(b)),
            Shape::Apply(FloatDiv, a, b) => self.float(a).binary("/", self.float(b)),
            Shape::Apply(FloatConvert, a, _) => self.float(a).cast(float_type(width)),
            Shape::Apply(operator @ (SignedToFloat | UnsignedToFloat), a, _) => {
                self.number(a, operator == SignedToFloat).cast(float_type(width))
            }
            // All the bits but the sign.
            Shape::Apply(Resize, kept, _) => match self.terms.shape(kept) {
                Shape::Extract(a, 0)
                    if (self.terms.width(a), self.terms.width(kept) + 1) == (width, width) =>
                {
                    Expression::call(
                        ["fabsf", "fabs", "fabsl"]
                            [usize::from(width >= 64) + usize::from(width > 64)],
                        [self.float(a)],
                    )
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn reinterpreted(&mut self, term: Term) -> Expression {
        let name = format!("{}_from_bits", float_type(self.terms.width(term)).replace(' ', "_"));
        Expression::call(&name, [self.number(term, false)])
    }

    /// The encoding of a float.
    pub fn bits_of(&mut self, term: Term) -> Expression {
        let ty = Promoted::holding(self.terms.width(term), false);
        let operand = match self.terms.shape(term) {
            Shape::Variable(variable) => {
                self.variable(self.names.variable(variable, self.terms.width(term)).text)
            }
            _ => self.float(term),
        };
        Expression { ty, ..Expression::call("bits_of", [operand]) }
    }

    /// The integer value of an operation that takes or gives floats.
    pub fn with_floats(&mut self, term: Term, operator: Operator, a: Term, b: Term) -> Expression {
        match operator {
            FloatCompare(relations) => self.compare_floats(relations, a, b),
            FloatToSigned | FloatToUnsigned => {
                let (width, is_signed) = (self.terms.width(term), operator == FloatToSigned);
                self.float(a).cut_to(width.next_power_of_two().max(8), is_signed)
            }
            _ => self.bits_of(term),
        }
    }

    fn compare_floats(&mut self, Relations(relations): Relations, a: Term, b: Term) -> Expression {
        const ORDERED: u8 = Relations::UNORDERED - 1;
        const UNEQUAL: u8 = mask(4) as u8 - Relations::EQUAL;
        let is_negated = relations & Relations::UNORDERED != 0 && relations != UNEQUAL;
        let (a, b) = (self.float(a), self.float(b));
        let holds = match if is_negated { !relations & ORDERED } else { relations } {
            ORDERED if is_negated => return Expression::call("isunordered", [a, b]),
            ORDERED => Expression::call("isunordered", [a, b]).negated(),
            UNEQUAL => a.binary("!=", b),
            ordered @ 1..=5 => a.binary(["==", ">", ">=", "<", "<="][usize::from(ordered) - 1], b),
            _ => Expression::call("islessgreater", [a, b]),
        };
        if is_negated { holds.negated() } else { holds }
    }
}

/// A `long double` is rounded to a `double`.
fn literal(bits: u128, width: u8) -> Expression {
    let value = float_to_f64(bits, width);
    let size = match width {
        _ if value.is_nan() => return Expression::atom("NAN", 0),
        _ if value.is_infinite() => "INFINITY".to_owned(),
        ..=32 => format!("{:?}f", value.abs() as f32),
        64 => format!("{:?}", value.abs()),
        _ => format!("{:?}L", value.abs()),
    };
    match value.is_sign_negative() {
        true => Expression { level: Level::Prefix, ..Expression::atom(format!("-{size}"), 0) },
        false => Expression::atom(size, 0),
    }
}
