//! Writes terms as C with the same value, provided that signed arithmetic wraps.

use chaski_exec::symbolic::{Element, Meaning, Name, Names};
use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{mask, signed};
use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_solve::{Shape, Term, Terms};
use rustc_hash::FxHashMap;

use super::expression::{Expression, Promoted, integer_type};

pub(crate) type Elements = FxHashMap<Term, Element>;

pub(super) struct Writer<'a> {
    pub terms: &'a Terms,
    pub types: &'a Types,
    pub names: &'a Names<'a>,
    pub elements: &'a Elements,
    /// How many more operations may be written out. A term shares its parts, and text cannot.
    pub room: u32,
    /// `x <= 10` and `x < 11` are one term. This is the constant that the source had.
    pub written_constant: Option<u128>,
    pub variables: Vec<String>,
    pub constants: Vec<String>,
}

impl Writer<'_> {
    /// The value of a term, read as signed or not.
    pub fn number(&mut self, term: Term, is_signed: bool) -> Expression {
        let expression = self.either(term, is_signed);
        self.read_as(expression, term, is_signed)
    }

    /// As `number`, and a constant is spelled as suits a value of type `ty`.
    pub fn value(&mut self, term: Term, is_signed: bool, ty: Option<TypeId>) -> Expression {
        match self.terms.as_constant(term) {
            Some(bits) => self.spell(bits, self.terms.width(term), is_signed, ty),
            None => self.number(term, is_signed),
        }
    }

    fn spell(&mut self, bits: u128, width: u8, is_signed: bool, ty: Option<TypeId>) -> Expression {
        let value = if is_signed { signed(bits, width) } else { bits.cast_signed() };
        let name = match ty.map(|ty| &self.types[ty].kind) {
            Some(TypeKind::Enum { enumerators, .. }) if (0..=i32::MAX.into()).contains(&value) => {
                enumerators.iter().find(|it| it.value == value).map(|it| it.name.clone())
            }
            Some(TypeKind::Char { .. }) if matches!(value, 9 | 10 | 13 | 32..127) => {
                Some(format!("{:?}", char::from(value as u8)))
            }
            _ => None,
        };
        self.constant(match name {
            Some(name) => Expression { is_signed, ..Expression::atom(name, 0) },
            None => Expression::integer(bits, width, is_signed, false),
        })
    }

    pub fn truth(&mut self, term: Term) -> Expression {
        self.number(term, false)
    }

    pub fn constant(&mut self, constant: Expression) -> Expression {
        self.constants.push(constant.text.clone());
        constant
    }

    pub fn variable(&mut self, text: String) -> Expression {
        self.variables.push(text.clone());
        Expression::atom(text, 1)
    }

    /// Whether there is room for one more operation.
    pub fn take_room(&mut self) -> bool {
        self.room.checked_sub(1).map(|room| self.room = room).is_some()
    }

    fn is_never_negative(&self, term: Term) -> bool {
        self.terms.signed_bounds(term).0 >= 0
    }

    fn read_as(&self, expression: Expression, term: Term, is_signed: bool) -> Expression {
        if expression.is_signed == is_signed || self.is_never_negative(term) {
            Expression { is_signed, ..expression }
        } else {
            expression.cut_to(self.terms.width(term), is_signed)
        }
    }

    /// The value of a term in the reading that is plainest, or else in the one that is `wished`.
    pub fn either(&mut self, term: Term, wished: bool) -> Expression {
        if let Some(place) = self.place(term) {
            return place;
        }
        let width = self.terms.width(term);
        match self.terms.shape(term) {
            Shape::Constant(bits) => {
                self.constant(Expression::integer(bits.get(), width, wished, false))
            }
            Shape::Variable(variable) => self.named(term, self.names.variable(variable, width)),
            _ if !self.take_room() => {
                Expression { is_signed: wished, ..Expression::atom("…", 0) }
            }
            Shape::Ite(condition, yes, no) => {
                let (condition, [yes, no]) =
                    (self.truth(condition), self.pair(yes, no, wished && width > 1));
                condition.choose(yes, no)
            }
            Shape::Extract(whole, low) => self.extract(term, whole, low, wished),
            Shape::Concat(high, low) => {
                let shift = Expression::integer(self.terms.width(low).into(), 8, false, false);
                let (high, shift) = (self.number(high, false), self.constant(shift));
                let high = match Promoted::holding(width, false) {
                    carrier if high.ty < carrier => high.cut_to(carrier.bits, false),
                    _ => high,
                };
                match self.terms.as_constant(low) {
                    Some(0) => high.binary("<<", shift),
                    _ => high.binary("<<", shift).binary("|", self.number(low, false)),
                }
            }
            Shape::Apply(operator, a, b) if operator.is_float() => {
                self.with_floats(term, operator, a, b)
            }
            Shape::Apply(operator, a, b) if operator.is_predicate() => {
                self.predicate(operator, a, b)
            }
            Shape::Apply(operator @ (And | Or | Xor), a, b) if width == 1 => {
                self.logic(operator, a, b)
            }
            Shape::Apply(Resize, a, _) => self.number(a, false),
            Shape::Apply(SignExtend, a, _) => self.number(a, true),
            Shape::Apply(operator, a, _) if operator.is_unary() => self.builtin(operator, a),
            Shape::Apply(operator @ (UnsignedDiv | SignedDiv | UnsignedRem | SignedRem), a, b) => {
                let [a, b] = self.pair(a, b, matches!(operator, SignedDiv | SignedRem));
                let sign = if matches!(operator, UnsignedDiv | SignedDiv) { "/" } else { "%" };
                let a = if operator == SignedDiv { widened(a, &b, width) } else { a };
                a.binary(sign, b)
            }
            Shape::Apply(operator @ (ShiftRightLogical | ShiftRightArithmetic), a, b) => {
                let a = self.number(a, operator == ShiftRightArithmetic);
                widened(a.clone(), &a, width).binary(">>", self.either(b, true))
            }
            Shape::Apply(operator, a, b) => self.wrapping(operator, a, b, wished),
        }
    }

    fn extract(&mut self, term: Term, whole: Term, low: u8, wished: bool) -> Expression {
        let width = self.terms.width(term);
        let is_top = low + width == self.terms.width(whole);
        let mut bits = if is_top { self.number(whole, wished) } else { self.either(whole, wished) };
        if low > 0 {
            bits =
                bits.binary(">>", self.constant(Expression::integer(low.into(), 8, false, false)));
        }
        if is_top { bits } else { bits.cut_to(width, wished) }
    }

    /// The negation of a condition, moved inwards.
    fn negation(&mut self, term: Term) -> Expression {
        match self.terms.shape(term) {
            Shape::Variable(variable) => match self.names.variable(variable, 1) {
                Name { text, meaning: Meaning::IsNull, .. } => self.compare_with_null(text, "!="),
                _ => self.truth(term).negated(),
            },
            Shape::Apply(Xor, a, b) if self.terms.as_constant(b) == Some(1) => self.truth(a),
            Shape::Apply(operator @ (And | Or), a, b) if self.take_room() => {
                self.negation(a).binary(if operator == And { "||" } else { "&&" }, self.negation(b))
            }
            Shape::Apply(Equal, a, b) => self.predicate(NotEqual, a, b),
            Shape::Apply(NotEqual, a, b) => self.predicate(Equal, a, b),
            Shape::Apply(SignedLess, a, b) => self.predicate(SignedLessOrEqual, b, a),
            Shape::Apply(UnsignedLess, a, b) => self.predicate(UnsignedLessOrEqual, b, a),
            Shape::Apply(SignedLessOrEqual, a, b) => self.predicate(SignedLess, b, a),
            Shape::Apply(UnsignedLessOrEqual, a, b) => self.predicate(UnsignedLess, b, a),
            _ => self.truth(term).negated(),
        }
    }

    fn logic(&mut self, operator: Operator, a: Term, b: Term) -> Expression {
        if operator == Xor && self.terms.as_constant(b) == Some(1) {
            return self.negation(a);
        }
        let sign = match operator {
            And => "&&",
            Or => "||",
            _ => "!=",
        };
        self.truth(a).binary(sign, self.truth(b))
    }

    /// Two operands whose values survive the usual arithmetic conversions.
    fn pair(&mut self, a: Term, b: Term, is_signed: bool) -> [Expression; 2] {
        let first = self.number(a, is_signed);
        self.pair_with(first, a, b)
    }

    fn pair_with(&mut self, first: Expression, a: Term, b: Term) -> [Expression; 2] {
        let second = self.value(b, first.is_signed, first.declared);
        let is_at_risk = first.is_signed
            && first.ty.max(second.ty).is_unsigned
            && !(self.is_never_negative(a) && self.is_never_negative(b));
        let carrier = Promoted::holding(self.terms.width(a), true).bits;
        [first, second]
            .map(|it| if is_at_risk && it.ty.is_unsigned { it.cut_to(carrier, true) } else { it })
    }

    fn predicate(&mut self, operator: Operator, a: Term, b: Term) -> Expression {
        let is_signed = matches!(operator, SignedLess | SignedLessOrEqual)
            || (SignedAddOverflows..=SignedMulOverflows).contains(&operator);
        let name = match operator {
            Equal | NotEqual => {
                let sign = if operator == Equal { "==" } else { "!=" };
                if self.terms.as_constant(b).is_some()
                    && let Some(pointer) = self.pointer_by_name(a)
                {
                    return pointer
                        .binary(sign, self.constant(Expression::atom("<another pointer>", 0)));
                }
                let first = self
                    .either(a, self.terms.width(a) >= 32 && self.terms.width(a).is_power_of_two());
                let [a, b] = self.pair_with(first, a, b);
                return a.binary(sign, b);
            }
            UnsignedLess | SignedLess => return self.strict_order(a, b, is_signed),
            UnsignedLessOrEqual | SignedLessOrEqual => {
                let (a, sign, b) =
                    if self.terms.as_constant(a).is_some() { (b, ">=", a) } else { (a, "<=", b) };
                let [a, b] = self.pair(a, b, is_signed);
                return a.binary(sign, b);
            }
            SignedAddOverflows | UnsignedAddOverflows => "__builtin_add_overflow",
            SignedSubOverflows => "__builtin_sub_overflow",
            _ => "__builtin_mul_overflow",
        };
        let result = Expression::atom(
            format!("&({}){{0}}", integer_type(self.terms.width(a), is_signed)),
            0,
        );
        Expression::call(name, [self.number(a, is_signed), self.number(b, is_signed), result])
    }

    /// `a < b`, with a constant on the right.
    fn strict_order(&mut self, a: Term, b: Term, is_signed: bool) -> Expression {
        let width = self.terms.width(a);
        let (other, bits, step, signs) =
            match (self.terms.as_constant(a), self.terms.as_constant(b)) {
                (Some(bits), _) => (b, bits, 1, [">", ">="]),
                (_, Some(bits)) => (a, bits, u128::MAX, ["<", "<="]),
                _ => {
                    let [a, b] = self.pair(a, b, is_signed);
                    return a.binary("<", b);
                }
            };
        let moved = bits.wrapping_add(step) & mask(width);
        let was_moved = self.written_constant.is_some_and(|it| it & mask(width) == moved);
        let first = self.number(other, is_signed);
        let second =
            self.spell(if was_moved { moved } else { bits }, width, is_signed, first.declared);
        let is_at_risk = first.ty.is_unsigned && second.text.starts_with(['-', 'I']);
        let first = if is_at_risk {
            first.cut_to(Promoted::holding(width, true).bits, true)
        } else {
            first
        };
        first.binary(signs[usize::from(was_moved)], second)
    }

    /// An operation whose low bits depend only on the low bits of its operands.
    fn wrapping(&mut self, operator: Operator, a: Term, b: Term, wished: bool) -> Expression {
        let width = self.terms.width(a);
        let is_negation = operator == Sub && self.terms.as_constant(a) == Some(0);
        let left = self.either(if is_negation { b } else { a }, wished);
        let is_signed = left.is_signed;
        let result =
            if is_negation || operator == Xor && self.terms.as_constant(b) == Some(mask(width)) {
                widened(left.clone(), &left, width).prefixed(if is_negation { "-" } else { "~" })
            } else {
                let (sign, right) = self.right_operand(operator, b, is_signed);
                let is_bitwise = matches!(operator, And | Or | Xor);
                let is_masked = operator == And && !right.is_signed;
                if is_masked || is_bitwise && !is_signed && !right.is_signed {
                    let left = if left.is_signed { widened(left, &right, width) } else { left };
                    return Expression { is_signed: false, ..left.binary(sign, right) };
                }
                let other = if sign == "<<" { left.clone() } else { right.clone() };
                widened(left, &other, width).binary(sign, right)
            };
        match result.ty {
            Promoted { bits, is_unsigned } if bits == width => {
                Expression { is_signed: !is_unsigned, ..result }
            }
            _ => result.cut_to(width, is_signed),
        }
    }

    fn right_operand(
        &mut self,
        operator: Operator,
        term: Term,
        is_signed: bool,
    ) -> (&'static str, Expression) {
        let sign = match operator {
            Add => "+",
            Sub => "-",
            Mul => "*",
            And => "&",
            Or => "|",
            Xor => "^",
            _ => "<<",
        };
        let width = self.terms.width(term);
        let Some(bits) = self.terms.as_constant(term) else {
            return (sign, self.either(term, is_signed));
        };
        let negated = bits.wrapping_neg() & mask(width);
        let (sign, constant) = match operator {
            Add if negated < bits => ("-", Expression::integer(negated, width, false, false)),
            Mul if bits >= 256 && bits.is_power_of_two() => {
                ("<<", Expression::integer(bits.ilog2().into(), 8, false, false))
            }
            And | Or | Xor => (sign, Expression::integer(bits, width, false, true)),
            _ => (sign, Expression::integer(bits, width, is_signed, false)),
        };
        (sign, self.constant(constant))
    }

    fn builtin(&mut self, operator: Operator, a: Term) -> Expression {
        let width = self.terms.width(a);
        let long = if width == 64 { "ll" } else { "" };
        let name = match (operator, width) {
            (CountOnes, ..=32 | 64) => format!("__builtin_popcount{long}"),
            (LeadingZeros, 32 | 64) => format!("__builtin_clz{long}"),
            (TrailingZeros, 32 | 64) => format!("__builtin_ctz{long}"),
            (SwapBytes, _) => format!("__builtin_bswap{width}"),
            (ReverseBits, _) => format!("__builtin_bitreverse{width}"),
            (CountOnes, _) => "__builtin_popcountg".to_owned(),
            (LeadingZeros, _) => "__builtin_clzg".to_owned(),
            _ => "__builtin_ctzg".to_owned(),
        };
        let is_generic = name.ends_with('g');
        let operand = self.number(a, false);
        let call = Expression::call(
            &name,
            [if is_generic { operand.cut_to(width, false) } else { operand }],
        );
        match operator {
            SwapBytes | ReverseBits => Expression { ty: Promoted::holding(width, false), ..call },
            _ => call,
        }
    }
}

/// `left`, cast if need be so that an operation with `right` has room for `width` bits.
fn widened(left: Expression, right: &Expression, width: u8) -> Expression {
    let (carrier, is_signed) = (Promoted::holding(width, true).bits, left.is_signed);
    if left.ty.max(right.ty).bits >= carrier { left } else { left.cut_to(carrier, is_signed) }
}
