//! Finds the terms that a reader knows by one name: a bit-field, an element, a pointer.

use chaski_exec::symbolic::{Element, Meaning, Name, Names, Table};
use chaski_model::scalar::Operator;
use chaski_solve::{Shape, Term, Terms, Variable};

use super::expression::{Expression, Promoted};
use super::integers::Writer;

/// Compilers take a bit-field out of its word in a few operations.
const DEEPEST: u32 = 12;

/// A bit of a variable, or `None` for a zero.
type Bit = Option<(Variable, u8)>;

/// The bits of a term, lowest first, if it only moves those of variables about.
fn bits(terms: &Terms, term: Term) -> Option<Vec<Bit>> {
    let width = terms.width(term);
    let mut all = match terms.shape(term) {
        Shape::Variable(variable) => (0..width).map(|bit| Some((variable, bit))).collect(),
        Shape::Extract(whole, low) => bits(terms, whole)?.split_off(low.into()),
        Shape::Concat(high, low) => [bits(terms, low)?, bits(terms, high)?].concat(),
        Shape::Apply(Operator::Resize, a, _) => bits(terms, a)?,
        Shape::Apply(Operator::Mul, a, b) => {
            let shift = terms.as_constant(b).filter(|it| it.is_power_of_two())?.ilog2();
            [vec![None; shift as usize], bits(terms, a)?].concat()
        }
        _ => return None,
    };
    all.resize(width.into(), None);
    Some(all)
}

impl Writer<'_> {
    pub fn place(&mut self, term: Term) -> Option<Expression> {
        self.member(term).or_else(|| self.pointer_by_name(term)).or_else(|| self.element(term))
    }

    fn member(&mut self, term: Term) -> Option<Expression> {
        let is_packed = matches!(self.terms.shape(term), Shape::Extract(..) | Shape::Concat(..));
        let bits = bits(
            self.terms,
            Some(term).filter(|_| is_packed && self.terms.depth(term) <= DEEPEST)?,
        )?;
        let (first, low) = bits[0]?;
        let follows = |(bit, place): (&Bit, i64)| {
            bit.is_some_and(|(variable, bit)| {
                Names::distance(first, variable) == Some(place - i64::from(bit))
            })
        };
        bits.iter().zip(i64::from(low)..).all(follows).then_some(())?;
        let name = self.names.part(first, low, self.terms.width(term))?;
        let is_integer =
            !matches!(name.meaning, Meaning::Typed(ty) if self.types.signedness(ty).is_none());
        is_integer.then(|| self.named(term, name))
    }

    /// An input pointer or an allocation, which is a choice between null and an address.
    pub fn pointer_by_name(&mut self, term: Term) -> Option<Expression> {
        let Shape::Ite(is_null, null, address) = self.terms.shape(term) else { return None };
        let Shape::Variable(variable) = self.terms.shape(is_null) else { return None };
        let is_pointer = self.terms.width(term) == 64
            && self.terms.as_constant(null) == Some(0)
            && self.terms.as_constant(address) > Some(u32::MAX.into());
        let name = self.names.pointer(variable).filter(|_| is_pointer)?;
        Some(Expression { ty: Promoted::holding(64, false), ..self.variable(name) })
    }

    fn element(&mut self, term: Term) -> Option<Expression> {
        let Element { table, index } = self.elements.get(&term)?;
        let (name, is_signed, declared) = match table {
            Table::Constant(name, is_signed) => (name.as_str(), *is_signed, None),
            Table::Input(object) => {
                let (name, ty) = self.names.array(*object)?;
                (name, self.types.signedness(ty)?, Some(ty))
            }
        };
        let (table, index) = (self.variable(name.to_owned()), self.either(*index, true));
        let element = Expression::atom(format!("{}[{}]", table.text, index.text), index.length + 2);
        Some(Expression {
            ty: Promoted::holding(self.terms.width(term), is_signed),
            is_signed,
            declared,
            ..element
        })
    }

    pub fn named(&mut self, term: Term, Name { text, meaning, .. }: Name) -> Expression {
        let width = self.terms.width(term);
        match meaning {
            Meaning::IsNull => self.compare_with_null(text, "=="),
            Meaning::Unsigned => {
                Expression { ty: Promoted::holding(width, false), ..self.variable(text) }
            }
            Meaning::Typed(ty) => match self.types.signedness(ty) {
                Some(is_signed) => Expression {
                    ty: Promoted::holding(width, is_signed),
                    is_signed,
                    declared: Some(ty),
                    ..self.variable(text)
                },
                None => self.bits_of(term),
            },
        }
    }

    pub fn compare_with_null(&mut self, pointer: String, sign: &'static str) -> Expression {
        self.variable(pointer).binary(sign, self.constant(Expression::atom("NULL", 0)))
    }
}
