//! Turns a tree of values into an initialiser, and what cannot go there into assignments.

use chaski_model::case::Pointer;
use chaski_model::types::{TypeId, TypeKind};

use super::body::Body;
use super::pointer::Lvalue;
use super::value::{Key, Part, Rest, Value};
use super::{Printed, text};

/// A gap of more zeros than this is skipped with a designator.
const LONGEST_GAP: u64 = 8;

/// An assignment, kept until every variable that it may name has been declared.
pub(super) enum Pending {
    Statement(String),
    Assign {
        place: Lvalue,
        through_const: Option<TypeId>,
        value: Value,
    },
    /// `original` tells which bytes hold other bits too.
    Rest {
        address: String,
        rest: Rest,
        original: Vec<u8>,
    },
}

/// Where a value goes.
#[derive(Clone)]
pub(super) struct Target {
    pub place: Lvalue,
    /// The type of `place`, if it or something around it is `const`.
    pub constant: Option<TypeId>,
}

impl Body<'_> {
    /// The initialiser for as much of `value` as can have one, if that is anything at all.
    pub(super) fn initialiser(
        &mut self,
        value: Value,
        target: &Target,
        only_constants: bool,
    ) -> Printed<Option<String>> {
        match value {
            Value::Constant(text) => return Ok(Some(text)),
            Value::Text(bytes) => return Ok(Some(text::string(&bytes))),
            Value::Address(text) if !only_constants => return Ok(Some(text)),
            Value::Pointer(pointer, ty) if self.is_ready(pointer, only_constants) => {
                return self.pointer(pointer, Some(ty)).map(Some);
            }
            Value::Parts(parts) if !self.scope.lacks_designators() || is_dense_row(&parts) => {
                return self.list(parts, target, only_constants || self.scope.lacks_designators());
            }
            value => self.assign(value, target),
        }
        Ok(None)
    }

    fn list(
        &mut self,
        parts: Vec<Part>,
        whole: &Target,
        only_constants: bool,
    ) -> Printed<Option<String>> {
        let (mut items, mut next) = (Vec::new(), 0);
        for part in parts {
            let target = self.part_of(whole, &part);
            let zero = self.zero_of(&part);
            let Some(item) = self.initialiser(part.value, &target, only_constants)? else {
                continue;
            };
            match part.key {
                Key::Field(name) => items.push(format!(".{name} = {item}")),
                Key::Index(index)
                    if index > next && (zero.is_none() || index - next > LONGEST_GAP) =>
                {
                    items.push(format!("[{index}] = {item}"));
                    next = index + 1;
                }
                Key::Index(index) | Key::Lane(index) => {
                    items.extend((next..index).map(|_| zero.unwrap_or("0").to_owned()));
                    items.push(item);
                    next = index + 1;
                }
            }
        }
        Ok((!items.is_empty()).then(|| text::braced(&items)))
    }

    /// What fills a gap among elements like this one, unless that would take braces.
    fn zero_of(&self, part: &Part) -> Option<&'static str> {
        match part.value {
            Value::Constant(_)
                if self.scope.is_cxx()
                    && part.ty.is_none_or(|ty| {
                        matches!(self.scope.types[ty].kind, TypeKind::Enum { .. })
                    }) =>
            {
                Some("{}")
            }
            Value::Constant(_) | Value::Address(_) => Some("0"),
            Value::Pointer(..) => Some(self.scope.null()),
            Value::Text(_) | Value::Parts(_) => None,
        }
    }

    fn is_ready(&self, pointer: Pointer, only_constants: bool) -> bool {
        match pointer {
            Pointer::Object { object, .. } | Pointer::Stream(object) | Pointer::Stored(object) => {
                let variable = self.variables.get(&object);
                variable.is_some_and(|variable| !only_constants || variable.is_literal())
            }
            Pointer::Result { .. } => false,
            Pointer::Null | Pointer::Function(_) | Pointer::Callback(_) => true,
        }
    }

    fn part_of(&self, whole: &Target, part: &Part) -> Target {
        let (place, is_const) = match &part.key {
            Key::Field(name) => {
                (whole.place.field(name), part.ty.is_some_and(|ty| self.scope.types[ty].is_const))
            }
            Key::Index(index) | Key::Lane(index) => (whole.place.index(*index), false),
        };
        Target { place, constant: part.ty.filter(|_| is_const || whole.constant.is_some()) }
    }

    /// Sets each scalar and string of `value`, in memory that is zero.
    pub(super) fn assign(&mut self, value: Value, target: &Target) {
        let Value::Parts(parts) = value else {
            let (place, through_const) = (target.place.clone(), target.constant);
            return self.pending.push(Pending::Assign { place, through_const, value });
        };
        for part in parts {
            let target = self.part_of(target, &part);
            self.assign(part.value, &target);
        }
    }

    pub(super) fn assign_rest(&mut self, address: String, rest: Rest, original: &[u8]) {
        if !rest.pointers.is_empty() || rest.bytes.iter().any(|byte| *byte != 0) {
            self.pending.push(Pending::Rest { address, rest, original: original.to_vec() });
        }
    }

    pub(super) fn write_pending(&mut self) -> Printed<()> {
        for pending in std::mem::take(&mut self.pending) {
            match pending {
                Pending::Statement(statement) => self.set_up.push(statement),
                Pending::Assign { place, through_const, value } => {
                    let statement = self.assignment(&place, through_const, value)?;
                    self.set_up.push(statement);
                }
                Pending::Rest { address, rest, original } => {
                    self.write_rest(&address, &rest, &original)?
                }
            }
        }
        Ok(())
    }

    fn assignment(
        &self,
        place: &Lvalue,
        through_const: Option<TypeId>,
        value: Value,
    ) -> Printed<String> {
        let expression = match value {
            Value::Constant(text) | Value::Address(text) => text,
            Value::Pointer(pointer, ty) => self.pointer(pointer, Some(ty))?,
            Value::Text(bytes) => {
                let arguments = [place.to_string(), text::string(&bytes)];
                return Ok(self.scope.helper("COPY_TEXT", &arguments));
            }
            Value::Parts(_) => unreachable!("`assign` takes values apart"),
        };
        Ok(match through_const {
            Some(ty) => {
                format!(
                    "*({}){} = {expression}",
                    self.scope.declare_pointer(ty, ""),
                    place.address()
                )
            }
            None => format!("{place} = {expression}"),
        })
    }

    fn write_rest(&mut self, address: &str, rest: &Rest, original: &[u8]) -> Printed<()> {
        for (at, byte) in rest.bytes.iter().enumerate().filter(|(_, byte)| **byte != 0) {
            let operator = if original[at] == *byte { "=" } else { "|=" };
            self.set_up.push(format!("((unsigned char *){address})[{at}] {operator} {byte:#04x}"));
        }
        for (offset, pointer) in &rest.pointers {
            let arguments = [address.to_owned(), offset.to_string(), self.pointer(*pointer, None)?];
            self.set_up.push(self.scope.helper("STORE_POINTER", &arguments));
        }
        Ok(())
    }

    /// Whether an initialiser can leave some of the type's bytes unset, or cannot be `{0}`.
    pub(super) fn needs_static(&self, ty: TypeId) -> bool {
        let types = self.scope.types;
        match types[ty].kind {
            _ if types[ty].size == 0 => true,
            TypeKind::Array { element, .. } => self.needs_static(element),
            TypeKind::Record(record) => {
                let record = &types.records[record];
                let is_empty = |ty: TypeId| types[ty].size == 0;
                record.fields.first().is_none_or(|first| is_empty(first.ty))
                    || record.fields.iter().any(|field| {
                        let is_short =
                            types[field.ty].size < types[ty].size || field.bit_width.is_some();
                        record.is_union && is_short
                            || !is_empty(field.ty) && self.needs_static(field.ty)
                    })
            }
            _ => false,
        }
    }
}

/// Whether C89, which has no designators, can list these elements without long runs of zeros.
fn is_dense_row(parts: &[Part]) -> bool {
    let mut next = 0;
    parts.iter().all(|part| match (&part.key, &part.value) {
        (Key::Index(index) | Key::Lane(index), Value::Constant(_)) => {
            index - std::mem::replace(&mut next, index + 1) <= LONGEST_GAP
        }
        _ => false,
    })
}
