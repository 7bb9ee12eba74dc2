//! The C text of conditions and results, made once for each term and each shape of input.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use chaski_exec::symbolic::{Names, Returned};
use chaski_model::case::TestCase;
use chaski_model::scalar::{Operator, signed};
use chaski_model::types::Types;
use chaski_model::unit::Unit;
use chaski_solve::{Shape, Term, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::expression::{Expression, Level};
use super::integers::{Elements, Writer};

/// A condition that can stand beside `&&`.
#[derive(Debug, Default)]
pub(crate) struct Phrase {
    pub text: String,
    pub hash: u64,
    /// As [`chaski_model::metrics::ConditionMetrics::length`].
    pub length: u32,
    /// The hashes of their texts.
    pub variables: Vec<u64>,
    pub constants: Vec<u64>,
}

impl Phrase {
    pub fn comment(text: String) -> Self {
        Self { hash: FxBuildHasher.hash_one(&text), text, ..Self::default() }
    }
}

/// The terms of a run, and those of them that are elements.
type Store<'a> = (&'a Terms, &'a Elements);

/// It holds for one store of terms.
pub(crate) struct Phrases<'a> {
    unit: &'a Unit,
    /// How many operations one phrase may have.
    room: u32,
    by_shape: FxHashMap<u64, Phrasebook<'a>>,
}

pub(crate) struct Phrasebook<'a> {
    unit: &'a Unit,
    room: u32,
    pub names: Names<'a>,
    known: FxHashMap<(Term, Option<u128>), Arc<Phrase>>,
}

impl<'a> Phrases<'a> {
    pub fn new(unit: &'a Unit, room: u32) -> Self {
        Self { unit, room, by_shape: FxHashMap::default() }
    }

    pub fn forget(&mut self) {
        self.by_shape.clear();
    }

    pub fn of(&mut self, case: &TestCase) -> &mut Phrasebook<'a> {
        let mut shape = FxHasher::default();
        (&case.calls, &case.globals, &case.scripts, case.standard_input).hash(&mut shape);
        case.objects.iter().for_each(|it| (it.element, it.form, &it.pointers).hash(&mut shape));
        let Self { unit, room, .. } = *self;
        let new = || Phrasebook {
            unit,
            room,
            names: Names::new(unit, case),
            known: FxHashMap::default(),
        };
        self.by_shape.entry(shape.finish()).or_insert_with(new)
    }
}

impl Phrasebook<'_> {
    pub fn condition(
        &mut self,
        store: Store,
        term: Term,
        written_constant: Option<u128>,
    ) -> &Arc<Phrase> {
        let Self { unit, room, ref names, ref mut known } = *self;
        known.entry((term, written_constant)).or_insert_with(|| {
            let mut writer =
                Writer { written_constant, ..Writer::new(store, &unit.types, names, room) };
            let condition = writer.truth(term);
            if writer.room == 0 {
                // They count although the text leaves them out.
                let all = writer.terms.variables(term).into_iter();
                writer
                    .variables
                    .extend(all.map(|(variable, bits)| names.variable(variable, bits).text));
            }
            let hashes =
                |texts: &[String]| texts.iter().map(|it| FxBuildHasher.hash_one(it)).collect();
            Arc::new(Phrase {
                length: condition.length,
                variables: hashes(&writer.variables),
                constants: hashes(&writer.constants),
                ..Phrase::comment(condition.within(Level::And))
            })
        })
    }

    pub fn result(&self, store: Store, returned: &Returned) -> String {
        let mut writer = Writer::new(store, &self.unit.types, &self.names, self.room);
        match returned {
            Returned::Number(term, ty) => match self.unit.types.signedness(*ty) {
                Some(is_signed) => writer.value(*term, is_signed, Some(*ty)).text,
                None => writer.float(*term).text,
            },
            Returned::Inside { base, bytes, element_size } => {
                writer.pointer(base, *bytes, *element_size)
            }
            Returned::Picked(term) => {
                writer.place(*term).map_or_else(|| "<an entry of a table>".into(), |it| it.text)
            }
            Returned::Text(bytes) => {
                let escape = |byte: &u8| match byte {
                    b'\t' | b'\n' | b'\r' | b' '..=b'~' => byte.escape_ascii().to_string(),
                    _ => format!("\\{byte:03o}"),
                };
                format!("\"{}\"", String::from_iter(bytes.iter().map(escape)))
            }
            Returned::Named(text) => text.clone(),
            Returned::Members(members, is_whole) => {
                let members =
                    members.iter().map(|(name, it)| format!("{name} = {}", self.result(store, it)));
                let members = Vec::from_iter(members.chain((!is_whole).then(|| "…".to_owned())));
                format!("{{{}}}", members.join(", "))
            }
        }
    }
}

impl<'a> Writer<'a> {
    fn new(
        (terms, elements): Store<'a>,
        types: &'a Types,
        names: &'a Names<'a>,
        room: u32,
    ) -> Self {
        let (variables, constants) = Default::default();
        Self { terms, elements, types, names, room, written_constant: None, variables, constants }
    }

    /// `base` plus `bytes`, in elements where that is plain to see.
    fn pointer(&mut self, base: &str, bytes: Term, element_size: u64) -> String {
        let (base, size) = (Expression::atom(base, 1), i128::from(element_size));
        let (base, distance) = match self.terms.shape(bytes) {
            Shape::Constant(bits) if bits.get() == 0 => return base.text,
            Shape::Constant(bits) if signed(bits.get(), 64).checked_rem(size) == Some(0) => {
                (base, Expression::atom((signed(bits.get(), 64) / size).to_string(), 0))
            }
            Shape::Apply(Operator::Mul, index, scale)
                if self.terms.as_constant(scale) == Some(element_size.into()) =>
            {
                (base, self.number(index, true))
            }
            _ if element_size == 1 => (base, self.number(bytes, true)),
            _ => (base.cast("char *"), self.number(bytes, true)),
        };
        base.binary("+", distance).text
    }
}
