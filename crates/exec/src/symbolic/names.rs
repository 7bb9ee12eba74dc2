//! What the user would call each variable of a path: `n`, `p->next->key`, `read_sensor_2`.

use std::collections::VecDeque;

use chaski_model::IndexVec;
use chaski_model::case::{Form, Object, ObjectId, Pointer, ScriptId, Source, TestCase};
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::Unit;
use chaski_solve::Variable;

use super::variables::Input;

/// C for a variable, or for some of its bits.
#[derive(Clone, Debug)]
pub struct Name {
    /// It binds as tightly as a postfix expression.
    pub text: String,
    pub meaning: Meaning,
    /// It is, or can be reached from, an argument of the last call.
    pub is_argument: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The value of `text`, a number of this type.
    Typed(TypeId),
    Unsigned,
    /// Whether the pointer `text` is null.
    IsNull,
}

/// How the code gets to an object.
#[derive(Clone)]
struct Access {
    /// The object itself if it is a [`Form::Value`], and else a pointer into it.
    text: String,
    /// Where that points, in bytes.
    offset: u32,
    is_argument: bool,
}

/// They hold for every test case that has the same objects and pointers.
pub struct Names<'a> {
    unit: &'a Unit,
    objects: IndexVec<ObjectId, (TypeId, Form, Option<Access>)>,
    /// The size in bits of each value that is no more than bytes, as that of a register is.
    untyped: IndexVec<ObjectId, Option<u64>>,
}

impl<'a> Names<'a> {
    pub fn new(unit: &'a Unit, case: &TestCase) -> Self {
        let objects = case.objects.iter().map(|it| (it.element, it.form, None)).collect();
        let is_untyped = |it: &Object| it.form == Form::Value && it.count > 1;
        let untyped = case
            .objects
            .iter()
            .map(|it| is_untyped(it).then_some(8 * it.bytes.len() as u64))
            .collect();
        let mut names = Self { unit, objects, untyped };
        let root = |(id, text, is_argument)| (id, Access { text, offset: 0, is_argument });
        let mut pending = VecDeque::from_iter(roots(unit, case).into_iter().map(root));
        while let Some((id, access)) = pending.pop_front() {
            if names.objects[id].2.is_some() {
                continue;
            }
            names.objects[id].2 = Some(access);
            for &(at, pointer) in &case.objects[id].pointers {
                let Some(Name { text, is_argument, .. }) =
                    names.scalar(id, 8 * u64::from(at), unit.types.pointer_size.bits())
                else {
                    continue;
                };
                pending.extend(match pointer {
                    Pointer::Object { object, offset } => {
                        Some((object, Access { text, offset, is_argument }))
                    }
                    Pointer::Stream(content) => {
                        Some(root((content, format!("{text}_bytes"), false)))
                    }
                    _ => None,
                });
            }
        }
        names
    }

    /// A whole variable that is `bits` wide.
    pub fn variable(&self, variable: Variable, bits: u8) -> Name {
        let plain = |text| Name { text, meaning: Meaning::Unsigned, is_argument: false };
        let pointer = |object, offset: u32| {
            self.scalar(object, 8 * u64::from(offset), self.unit.types.pointer_size.bits())
        };
        let name = match Input::of(variable) {
            Input::Bits(object, offset) => {
                (self.scalar(object, 8 * u64::from(offset), bits.max(8)))
                    .or_else(|| self.raw(object, offset, bits.max(8)))
            }
            Input::WideFloat(object, offset, bits) => {
                self.scalar(object, 8 * u64::from(offset), bits)
            }
            Input::IsNull(object, offset) => {
                pointer(object, offset).map(|it| Name { meaning: Meaning::IsNull, ..it })
            }
            Input::Position(object, offset) => pointer(object, offset).map(|it| Name {
                is_argument: it.is_argument,
                ..plain(format!("index_of({})", it.text))
            }),
            Input::Length(object) => self.objects[object]
                .2
                .as_ref()
                .map(|it| plain(format!("{}_length", it.text.trim_end_matches("_bytes")))),
            Input::AllocationFails(ordinal) => {
                Some(plain(format!("allocation_{}_fails", ordinal + 1)))
            }
        };
        name.unwrap_or_else(|| plain(format!("input_{:x}", variable.0)))
    }

    /// The bit-field or union member that is exactly these bits of a variable, if there is one.
    pub fn part(&self, variable: Variable, low: u8, bits: u8) -> Option<Name> {
        let Input::Bits(object, offset) = Input::of(variable) else { return None };
        self.scalar(object, 8 * u64::from(offset) + u64::from(low), bits)
    }

    /// How many bits a variable lies after another, if both are bytes of one object.
    pub fn distance(from: Variable, to: Variable) -> Option<i64> {
        match (Input::of(from), Input::of(to)) {
            (Input::Bits(a, from), Input::Bits(b, to)) if a == b => {
                Some(8 * (i64::from(to) - i64::from(from)))
            }
            _ => None,
        }
    }

    /// A pointer to the first element of an object, if the code has one, and their type.
    pub fn array(&self, object: ObjectId) -> Option<(&str, TypeId)> {
        let (text, offset, _) = self.pointer_to(object)?;
        (offset == 0).then_some((text, self.objects[object].0))
    }

    /// The pointer that is null if this variable is set.
    pub fn pointer(&self, variable: Variable) -> Option<String> {
        match Input::of(variable) {
            Input::IsNull(..) => Some(self.variable(variable, 1).text),
            Input::AllocationFails(ordinal) => Some(format!("allocation_{}", ordinal + 1)),
            _ => None,
        }
    }

    /// A pointer into an object, its offset, and the size of the elements.
    pub(super) fn pointer_to(&self, object: ObjectId) -> Option<(&str, u32, u64)> {
        let (element, form, access) = &self.objects[object];
        let access = access.as_ref().filter(|_| *form != Form::Value)?;
        Some((&access.text, access.offset, self.unit.types[*element].size))
    }

    fn scalar(&self, object: ObjectId, bit_offset: u64, bits: u8) -> Option<Name> {
        let (element, form, access) = &self.objects[object];
        let (access, size) = (access.as_ref()?, 8 * self.unit.types[*element].size.max(1));
        if let Some(whole) = self.untyped[object] {
            let (text, is_argument) = (access.text.clone(), access.is_argument);
            return ((bit_offset, whole) == (0, bits.into())).then_some(Name {
                text,
                meaning: Meaning::Unsigned,
                is_argument,
            });
        }
        let is_open_ended = self.unit.types.record(*element).is_some_and(|record| {
            let last = record.fields.last().map(|field| &self.unit.types[field.ty].kind);
            matches!(last, Some(TypeKind::Array { length: None | Some(0), .. }))
        });
        let index = if *form == Form::Value || is_open_ended { 0 } else { bit_offset / size };
        let (path, ty) = self.member(*element, bit_offset - index * size, bits)?;
        let (base, index) =
            (&access.text, index as i64 - (8 * u64::from(access.offset) / size) as i64);
        let text = match path.strip_prefix('.') {
            _ if *form == Form::Value => format!("{base}{path}"),
            Some(field) if index == 0 => format!("{base}->{field}"),
            _ => format!("{base}[{index}]{path}"),
        };
        Some(Name { text, meaning: Meaning::Typed(ty), is_argument: access.is_argument })
    }

    /// The way from a value of type `ty` to the scalar with exactly these bits, and its type.
    pub(super) fn member(&self, ty: TypeId, bit_offset: u64, bits: u8) -> Option<(String, TypeId)> {
        let types = &self.unit.types;
        let element = match types[ty].kind {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
            TypeKind::Record(record) => {
                return types.records[record].fields.iter().find_map(|field| {
                    let inside = bit_offset.checked_sub(field.bit_offset)?;
                    let (path, ty) = match field.bit_width {
                        Some(width) => {
                            ((inside, width) == (0, bits)).then(|| (String::new(), field.ty))?
                        }
                        None => self.member(field.ty, inside, bits)?,
                    };
                    Some((
                        if field.name.is_empty() { path } else { format!(".{}{path}", field.name) },
                        ty,
                    ))
                });
            }
            TypeKind::Complex(_) => return None,
            TypeKind::Float { bits: own } => {
                return (bit_offset == 0 && own == bits).then(|| (String::new(), ty));
            }
            _ => {
                return (bit_offset == 0 && 8 * types[ty].size == bits.into())
                    .then(|| (String::new(), ty));
            }
        };
        let size = 8 * types[element].size.max(1);
        if types[ty].size > 0 && bit_offset >= 8 * types[ty].size {
            return None;
        }
        let (path, ty) = self.member(element, bit_offset % size, bits)?;
        Some((format!("[{}]{path}", bit_offset / size), ty))
    }

    /// Bytes that are no member, such as those of bit-fields.
    fn raw(&self, object: ObjectId, offset: u32, bits: u8) -> Option<Name> {
        let (_, form, access) = &self.objects[object];
        let Access { text, offset: start, is_argument } = access.as_ref()?;
        let address = if *form == Form::Value { "&" } else { "" };
        let index = (i64::from(offset) - i64::from(*start)) / i64::from(bits.div_ceil(8));
        let text = format!("((uint{bits}_t *){address}{text})[{index}]");
        Some(Name { text, meaning: Meaning::Unsigned, is_argument: *is_argument })
    }
}

/// The objects that have names of their own, and whether each is an argument of the last call.
fn roots(unit: &Unit, case: &TestCase) -> Vec<(ObjectId, String, bool)> {
    let mut roots = Vec::new();
    for (earlier, call) in case.calls.iter().rev().enumerate() {
        let parameters = &unit.functions[call.function].parameters;
        for (position, argument) in call.arguments.iter().enumerate() {
            let name =
                parameters.get(position).map(|it| it.name.clone()).filter(|it| !it.is_empty());
            let name = name.unwrap_or_else(|| format!("argument_{}", position + 1));
            let call = case.calls.len() - earlier;
            let name = if earlier == 0 { name } else { format!("{name}_of_call_{call}") };
            roots.push((*argument, name, earlier == 0));
        }
    }
    roots.extend(
        case.globals.iter().map(|(id, value)| (*value, unit.globals[*id].name.clone(), false)),
    );
    roots.extend(case.standard_input.map(|content| (content, "stdin_bytes".to_owned(), false)));
    roots.extend(case.process.iter().flat_map(|it| it.parts()).map(|(id, name)| (id, name, false)));
    for (id, script) in case.scripts.iter_enumerated() {
        let source = script_name(unit, case, id);
        for (number, answer) in (1..).zip(&script.answers) {
            roots.extend(answer.result.map(|result| (result, format!("{source}_{number}"), false)));
            let output = |(position, id): &(u32, _)| {
                (*id, format!("{source}_{number}_output_{}", position + 1), false)
            };
            roots.extend(answer.outputs.iter().map(output));
        }
    }
    roots
}

pub(super) fn script_name(unit: &Unit, case: &TestCase, script: ScriptId) -> String {
    match &case.scripts[script].source {
        Source::Stub(function) => unit.functions[*function].name.clone(),
        Source::Callback { name, .. } => name.clone(),
        Source::Register { address, .. } => format!("register_{address:x}"),
    }
}
