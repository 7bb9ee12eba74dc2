//! The arguments of a test's calls, as JSON values.

use std::collections::HashSet;

use chaski_model::case::{Call, Form, ObjectId, Pointer, TestCase, read_bits};
use chaski_model::scalar::{float_to_f64, signed};
use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_model::unit::Unit;
use serde_json::{Map, Value};

/// How many pointers in a row are followed. JSON readers limit nesting.
const DEEPEST: usize = 16;

pub(crate) fn of_last_call(unit: &Unit, case: &TestCase) -> Vec<(String, Value)> {
    case.calls.last().map_or_else(Vec::new, |call| of_call(unit, case, call))
}

pub(crate) fn of_call(unit: &Unit, case: &TestCase, call: &Call) -> Vec<(String, Value)> {
    let mut reader = Reader { unit, case, shown: HashSet::new(), depth: 0 };
    let arguments = unit.functions[call.function].parameters.iter().zip(&call.arguments);
    let value = arguments.map(|(parameter, id)| {
        (parameter.name.clone(), reader.value(*id, case.objects[*id].element, 0))
    });
    value.collect()
}

/// Without a type it is unsigned. What JSON has no number for is a string.
pub(crate) fn number(types: &Types, ty: Option<TypeId>, bits: u128, width: u8) -> Value {
    match ty.map(|ty| (&types[ty].kind, types.signedness(ty))) {
        Some((TypeKind::Float { .. }, _)) => {
            let value = float_to_f64(bits, width);
            if value.is_finite() { value.into() } else { value.to_string().into() }
        }
        Some((_, Some(true))) => {
            let value = signed(bits, width);
            i64::try_from(value).map_or_else(|_| value.to_string().into(), Into::into)
        }
        _ => u64::try_from(bits).map_or_else(|_| bits.to_string().into(), Into::into),
    }
}

struct Reader<'a> {
    unit: &'a Unit,
    case: &'a TestCase,
    shown: HashSet<ObjectId>,
    depth: usize,
}

impl Reader<'_> {
    /// `at` is in bytes.
    fn value(&mut self, object: ObjectId, ty: TypeId, at: u64) -> Value {
        let (types, bytes) = (&self.unit.types, &self.case.objects[object].bytes);
        let size = types[ty].size;
        if at + size > bytes.len() as u64 {
            return Value::Null;
        } else if let Some((element, count)) = types.elements(ty) {
            return self.row(object, element, at, count);
        }
        match types[ty].kind {
            TypeKind::Pointer(_) => self.pointer(self.case.objects[object].pointer_at(at as u32)),
            TypeKind::Record(_) => self.fields(object, ty, at).into(),
            TypeKind::Array { element, .. } => self.rest(object, element, at),
            TypeKind::Float { bits } => {
                number(types, Some(ty), read_bits(bytes, 8 * at, bits), bits)
            }
            _ => self.integer(object, ty, 8 * at, 8 * size),
        }
    }

    fn integer(&self, object: ObjectId, ty: TypeId, bit_offset: u64, width: u64) -> Value {
        if self.unit.types.signedness(ty).is_none() || !(1..=128).contains(&width) {
            return Value::Null;
        }
        let bits = read_bits(&self.case.objects[object].bytes, bit_offset, width as u8);
        number(&self.unit.types, Some(ty), bits, width as u8)
    }

    fn fields(&mut self, object: ObjectId, ty: TypeId, at: u64) -> Map<String, Value> {
        let mut fields = Map::new();
        for field in self.unit.types.record(ty).iter().flat_map(|record| &record.fields) {
            let (name, bit_offset) = (field.name.clone(), 8 * at + field.bit_offset);
            match field.bit_width {
                Some(width) => drop(
                    fields.insert(name, self.integer(object, field.ty, bit_offset, width.into())),
                ),
                None if name.is_empty() => {
                    fields.extend(self.fields(object, field.ty, bit_offset / 8))
                }
                None => drop(fields.insert(name, self.value(object, field.ty, bit_offset / 8))),
            }
        }
        fields
    }

    fn row(&mut self, object: ObjectId, element: TypeId, at: u64, count: u64) -> Value {
        let size = self.unit.types[element].size;
        (0..count).map(|index| self.value(object, element, at + index * size)).collect()
    }

    /// As many elements as there is room for.
    fn rest(&mut self, object: ObjectId, element: TypeId, at: u64) -> Value {
        let room = (self.case.objects[object].bytes.len() as u64).saturating_sub(at);
        self.row(object, element, at, room.checked_div(self.unit.types[element].size).unwrap_or(0))
    }

    /// What it points to, as an array or a string. Anything else is told in angle brackets.
    fn pointer(&mut self, pointer: Option<Pointer>) -> Value {
        let told = match pointer {
            None | Some(Pointer::Null) => return Value::Null,
            Some(Pointer::Object { .. }) if self.depth == DEEPEST => "more: see the test".into(),
            Some(Pointer::Object { object, offset: 0 }) if self.shown.insert(object) => {
                let target = &self.case.objects[object];
                let text = target.bytes.strip_suffix(&[0]).filter(|_| target.form == Form::Text);
                if let Some(text) = text.and_then(|text| str::from_utf8(text).ok()) {
                    return text.into();
                }
                self.depth += 1;
                let elements = self.row(object, target.element, 0, target.count.into());
                self.depth -= 1;
                return elements;
            }
            Some(Pointer::Object { .. }) => "a pointer into another input".into(),
            Some(Pointer::Result { call }) => format!("the result of call {}", call + 1),
            Some(Pointer::Stored(_)) => "what an earlier call stored".into(),
            Some(Pointer::Function(function)) => {
                format!("the function {}", self.unit.functions[function].name)
            }
            Some(Pointer::Callback(_)) => "a callback".into(),
            Some(Pointer::Stream(_)) => "a stream".into(),
        };
        format!("<{told}>").into()
    }
}
