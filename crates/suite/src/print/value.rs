//! Reads a memory image as a tree of typed values, leaving out all that is zero.

use std::collections::BTreeMap;

use chaski_model::case::{Object, Pointer, read_bits, write_bits};
use chaski_model::scalar::signed;
use chaski_model::types::{Field, Record, TypeId, TypeKind};

use super::constants::Slot;
use super::words::has_word;
use super::{Scope, text};

#[derive(Clone, Debug)]
pub(super) enum Value {
    Constant(String),
    /// An expression that is not constant, and whose variables are declared by then.
    Address(String),
    /// With the type that it must have.
    Pointer(Pointer, TypeId),
    /// The start of a character array, which has room for a terminator.
    Text(Vec<u8>),
    Parts(Vec<Part>),
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub key: Key,
    /// None for a member of a struct that the test file itself declares.
    pub ty: Option<TypeId>,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Key {
    Field(String),
    Index(u64),
    /// Of a vector, whose initialiser cannot have designators.
    Lane(u64),
}

/// What an object holds that its type has no place for, by byte offset.
#[derive(Clone, Default)]
pub(super) struct Rest {
    pub bytes: Vec<u8>,
    pub pointers: BTreeMap<u64, Pointer>,
}

/// Takes values out of a copy of the image, so that what no value accounts for remains.
pub(super) struct Reader<'a> {
    scope: &'a Scope<'a>,
    pub rest: Rest,
    /// The values will be assigned, and a `const` bit-field cannot be.
    assigning: bool,
}

impl<'a> Reader<'a> {
    pub fn new(scope: &'a Scope<'a>, object: &Object, assigning: bool) -> Self {
        let pointers = object.pointers.iter().filter(|(_, pointer)| *pointer != Pointer::Null);
        let pointers = pointers.map(|&(offset, pointer)| (offset.into(), pointer)).collect();
        Self { scope, rest: Rest { bytes: object.bytes.clone(), pointers }, assigning }
    }

    /// The value of type `ty` at byte `at`, which has `size` bytes: more than the type's own if it
    /// ends in a flexible array.
    pub fn value(&mut self, ty: TypeId, at: u64, size: u64, slot: Slot) -> Option<Value> {
        let types = self.scope.types;
        if self.is_blank(at, size) {
            return None;
        }
        match types[ty].kind {
            TypeKind::Pointer(_) => Some(Value::Pointer(self.rest.pointers.remove(&at)?, ty)),
            TypeKind::Float { bits } => self.float(at, bits).map(Value::Constant),
            TypeKind::Complex(part) => self.complex(part, at),
            TypeKind::Array { element, .. } => self.array(element, at, size, slot),
            TypeKind::Vector { element, .. } => self.elements(element, at, size, slot, Key::Lane),
            TypeKind::Record(record) => self.record(&types.records[record], at, size, slot),
            _ => self.integer(ty, at * 8, u8::try_from(types[ty].size * 8).ok()?, slot),
        }
    }

    pub fn array(&mut self, element: TypeId, at: u64, size: u64, slot: Slot) -> Option<Value> {
        let ty = &self.scope.types[element];
        let bytes = self.rest.bytes.get_mut(at as usize..(at + size) as usize)?;
        let length = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        let legible = bytes[..length].iter().filter(|byte| text::is_legible(**byte)).count();
        let is_byte = ty.size == 1 && ty.kind == TypeKind::Int { signed: false };
        let is_text = match ty.kind {
            TypeKind::Char { .. } => legible * 2 >= length || !bytes[..length].contains(&0),
            TypeKind::Int { .. } => ty.size == 1 && legible == length && length >= 3,
            _ => false,
        };
        if is_text && (1..bytes.len()).contains(&length) {
            let text = bytes[..length].to_vec();
            bytes.fill(0);
            return Some(Value::Text(text));
        }
        let filled = bytes.iter().filter(|byte| **byte != 0).count();
        // A typedef such as `xml_char_t` says that even one byte is text.
        let is_named_so =
            ty.name.as_ref().is_some_and(|it| !it.contains(' ') && has_word(it, "char"));
        if is_byte && (is_named_so && legible > 0 || legible >= 2 && legible * 4 >= filled * 3) {
            return Some(characters(bytes, element));
        }
        self.elements(element, at, size, slot, Key::Index)
    }

    fn is_blank(&self, at: u64, size: u64) -> bool {
        let bytes = self.rest.bytes.get(at as usize..(at + size) as usize);
        bytes.is_none_or(|bytes| {
            bytes.iter().all(|byte| *byte == 0)
                && self.rest.pointers.range(at..at + size).next().is_none()
        })
    }

    fn integer(&mut self, ty: TypeId, bit: u64, width: u8, slot: Slot) -> Option<Value> {
        let is_signed = self.scope.types.signedness(ty)?;
        let bits = read_bits(self.rest.bytes.get(..bit_end(bit, width))?, bit, width);
        if bits == 0 || bits > 1 && self.scope.types[ty].kind == TypeKind::Bool {
            return None;
        }
        write_bits(&mut self.rest.bytes, bit, width, 0);
        let value = if is_signed { signed(bits, width) as u128 } else { bits };
        Some(Value::Constant(self.scope.integer(value, ty, slot)))
    }

    fn float(&mut self, at: u64, width: u8) -> Option<String> {
        let literal = self.scope.float(read_bits(&self.rest.bytes, at * 8, width), width)?;
        write_bits(&mut self.rest.bytes, at * 8, width, 0);
        Some(literal)
    }

    fn complex(&mut self, part: TypeId, at: u64) -> Option<Value> {
        let TypeKind::Float { bits } = self.scope.types[part].kind else { return None };
        let parts = [at, at + self.scope.types[part].size].map(|at| {
            let literal = self.float(at, bits).unwrap_or_else(|| "0".to_owned());
            let suffix = if bits == 32 { 'f' } else { '0' };
            let is_typed = matches!(bits, 32 | 64) && literal.contains('.');
            match is_typed && (bits == 64 || literal.ends_with(suffix)) {
                true => literal,
                false => self.scope.cast(part, &literal),
            }
        });
        Some(Value::Constant(text::call("__builtin_complex", &parts)))
    }

    fn elements(
        &mut self,
        element: TypeId,
        at: u64,
        size: u64,
        slot: Slot,
        key: fn(u64) -> Key,
    ) -> Option<Value> {
        let stride = self.scope.types[element].size;
        // Each element equals some macro sooner or later.
        let slot = if stride == 1 { Slot { name: slot.name, ..Slot::default() } } else { slot };
        let parts = (0..size.checked_div(stride)?).filter_map(|index| {
            let value = self.value(element, at + index * stride, stride, slot)?;
            Some(Part { key: key(index), ty: Some(element), value })
        });
        Some(parts.collect::<Vec<_>>()).filter(|parts| !parts.is_empty()).map(Value::Parts)
    }

    fn record(&mut self, record: &Record, at: u64, size: u64, slot: Slot) -> Option<Value> {
        let chosen = match record.is_union {
            true => std::slice::from_ref(self.best_member(record, at, size, slot)?),
            false => &record.fields[..],
        };
        let mut parts = Vec::new();
        for (position, field) in chosen.iter().enumerate() {
            let is_last = !record.is_union && position + 1 == chosen.len();
            match self.field(field, at, is_last.then_some(size), slot) {
                Some(Value::Parts(inner)) if field.name.is_empty() => parts.extend(inner),
                Some(value) => {
                    let key = Key::Field(field.name.clone());
                    parts.push(Part { key, ty: Some(field.ty), value });
                }
                None => {}
            }
        }
        (!parts.is_empty()).then_some(Value::Parts(parts))
    }

    /// A last field that is a flexible array takes what remains of `record_size`.
    fn field(
        &mut self,
        field: &Field,
        record_at: u64,
        record_size: Option<u64>,
        slot: Slot,
    ) -> Option<Value> {
        let ty = &self.scope.types[field.ty];
        let slot = Slot { name: &field.name, ..slot };
        let offset = field.bit_offset / 8;
        match (field.bit_width, record_size) {
            (Some(_), _) if ty.is_const && self.assigning => None,
            (Some(width), _) => {
                self.integer(field.ty, record_at * 8 + field.bit_offset, width, slot)
            }
            (None, Some(whole)) if ty.size == 0 && self.assigning => {
                self.value(field.ty, record_at + offset, whole.checked_sub(offset)?, slot)
            }
            (None, _) => self.value(field.ty, record_at + offset, ty.size, slot),
        }
    }

    /// The member that leaves least unexplained, and of those the one that reads best.
    fn best_member<'r>(
        &self,
        union: &'r Record,
        at: u64,
        size: u64,
        slot: Slot,
    ) -> Option<&'r Field> {
        let pointers = self.rest.pointers.range(at..at + size);
        let alone = Rest {
            bytes: self.rest.bytes[at as usize..(at + size) as usize].to_vec(),
            pointers: pointers.map(|(offset, pointer)| (offset - at, *pointer)).collect(),
        };
        union.fields.iter().min_by_key(|member| {
            let mut trial = Reader { rest: alone.clone(), ..*self };
            let length = trial.field(member, 0, None, slot).as_ref().map_or(0, length);
            let unexplained = trial.rest.bytes.iter().filter(|byte| **byte != 0).count();
            (trial.rest.pointers.len(), unexplained, length)
        })
    }
}

/// Takes the bytes of a buffer that holds mostly text, though not as a string.
fn characters(bytes: &mut [u8], element: TypeId) -> Value {
    let filled = (0..).zip(bytes).filter(|(_, byte)| **byte != 0);
    let parts = filled.map(|(index, byte)| {
        let literal = match std::mem::take(byte) {
            byte if text::is_legible(byte) => text::character(byte),
            byte => format!("{byte:#04x}"),
        };
        Part { key: Key::Index(index), ty: Some(element), value: Value::Constant(literal) }
    });
    Value::Parts(parts.collect())
}

fn bit_end(bit: u64, width: u8) -> usize {
    (bit + u64::from(width)).div_ceil(8) as usize
}

/// About how many characters a value takes to write.
fn length(value: &Value) -> usize {
    match value {
        Value::Constant(text) | Value::Address(text) => text.len(),
        Value::Pointer(..) => 1,
        Value::Text(bytes) => text::string(bytes).len() + 2,
        Value::Parts(parts) => parts.iter().map(|part| 4 + length(&part.value)).sum(),
    }
}
