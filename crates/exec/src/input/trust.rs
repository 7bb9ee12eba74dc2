//! How much a test case assumes: whether it keeps to the public interface, and whether a fault that
//! it leads to is the code's own.

use chaski_model::IndexVec;
use chaski_model::case::{
    Answer, Call, Form, Object, ObjectId, Pointer, Script, Source, TestCase, read_bits,
};
use chaski_model::cxx::{Passing, Syntax};
use chaski_model::scalar::mask;
use chaski_model::types::{Home, RecordId, TypeId, TypeKind, Types};
use chaski_model::unit::{FunctionId, Unit};

use super::{LeafKind, Pair, PointerSlot, Role, Shapes, Span};

/// Calls that stand for inputs, by the convention of the verification competitions.
pub const INPUT_PREFIX: &str = "__VERIFIER_nondet_";

/// The record behind any number of pointers and arrays.
fn innermost_record(types: &Types, mut ty: TypeId) -> Option<RecordId> {
    loop {
        ty = match types[ty].kind {
            TypeKind::Record(record) => return Some(record),
            TypeKind::Pointer(inner) | TypeKind::Array { element: inner, .. } => inner,
            _ => return None,
        };
    }
}

/// A struct of the source file is private unless callers have no other way to get one than to
/// fill it in: a public function takes it, and none hands out a pointer to it.
pub(super) fn private_records(unit: &Unit) -> IndexVec<RecordId, bool> {
    let types = &unit.types;
    let mut is_private: IndexVec<RecordId, bool> = types
        .records
        .iter()
        .map(|record| record.home == Home::Source && !unit.is_header())
        .collect();
    let public =
        || unit.functions.iter().filter(|function| function.is_defined && !function.is_static);
    let made: Vec<RecordId> = public()
        .filter(|function| {
            function.parameters.iter().all(|parameter| !types.same(parameter.ty, function.result))
        })
        .filter_map(|function| innermost_record(types, types.pointee(function.result)?))
        .collect();
    let mut exposed: Vec<TypeId> =
        public().flat_map(|function| &function.parameters).map(|parameter| parameter.ty).collect();
    exposed.extend(unit.globals.iter().filter(|global| !global.is_static).map(|global| global.ty));
    while let Some(ty) = exposed.pop() {
        if let Some(record) = innermost_record(types, ty)
            .filter(|record| is_private[*record] && !made.contains(record))
        {
            is_private[record] = false;
            exposed.extend(types.records[record].fields.iter().map(|field| field.ty));
        }
    }
    is_private
}

impl Shapes {
    /// Whether code outside the unit can call this function.
    pub fn is_public(&self, function: FunctionId) -> bool {
        let function = &self.unit.functions[function];
        !function.is_static
            || function.home != Home::Source
            || self.unit.is_header() && !self.has_external_functions()
    }

    fn has_external_functions(&self) -> bool {
        self.unit.functions.iter().any(|function| {
            function.is_defined && !function.is_static && function.home == Home::Source
        })
    }

    pub fn is_private(&self, ty: TypeId) -> bool {
        matches!(self.types()[ty].kind, TypeKind::Record(record) if self.is_private[record])
    }

    /// `case` must be compact, as for the other questions here.
    pub fn is_white_box(&self, case: &TestCase) -> bool {
        self.needs_more_than(case, |_| false)
    }

    /// As [`Self::is_white_box`], where callers may also call the static functions that are entries.
    pub fn needs_more_than(&self, case: &TestCase, is_entry: impl Fn(FunctionId) -> bool) -> bool {
        let is_static = |pointer: &(u32, Pointer)| matches!(pointer.1, Pointer::Function(function) if !self.is_public(function));
        case.calls.iter().any(|call| !self.is_public(call.function) && !is_entry(call.function))
            || case.globals.iter().any(|(global, _)| self.unit.globals[*global].is_static)
            || case.objects.iter().any(|object| {
                object.form != Form::Value && self.is_private(object.element)
                    || object.pointers.iter().any(is_static)
            })
    }

    /// Whether a test case is within what any caller may do: public calls with scalars, strings,
    /// buffers of their stated size and places for results, and nothing invented.
    pub fn is_documented(&self, case: &TestCase) -> bool {
        let types = self.types();
        let is_plain = |(id, object): (ObjectId, &Object)| {
            if self.unit.mirror(object.element).is_some() {
                return self.has_named_enums(object);
            }
            let is_blank = object.pointers.is_empty() && object.bytes.iter().all(|byte| *byte == 0);
            let is_record = innermost_record(types, object.element).is_some()
                && types.pointee(object.element).is_none();
            let has_plain_pointers =
                object.pointers.iter().all(|&(offset, pointer)| match pointer {
                    Pointer::Null => {
                        self.is_declared_nullable(case, PointerSlot { object: id, offset })
                    }
                    Pointer::Object { object: target, offset } => {
                        offset == 0
                            && (object.form == Form::Value
                                || case.objects[target].form != Form::Sized)
                    }
                    Pointer::Result { .. } | Pointer::Stored(_) | Pointer::Stream(_) => true,
                    Pointer::Function(_) | Pointer::Callback(_) => false,
                });
            has_plain_pointers
                && self.has_named_enums(object)
                && match object.form {
                    Form::Value => !is_record || self.is_flat(object.element),
                    Form::Growing => is_blank && !object.on_heap,
                    Form::Sized | Form::Text | Form::Content => {
                        (is_blank || !is_record) && !object.on_heap
                    }
                }
        };
        let is_input = |source: &Source| matches!(source, Source::Stub(function) if self.unit.functions[*function].name.starts_with(INPUT_PREFIX));
        let is_mute =
            |script: &Script| script.answers.iter().all(|answer| *answer == Answer::default());
        let has_stated_size = |pair| self.stated_count(case, pair).is_some();
        !self.is_white_box(case)
            && case.globals.is_empty()
            && case.failing_allocations.is_empty()
            && case.scripts.iter().all(|script| is_input(&script.source) || is_mute(script))
            && (case.process.is_some()
                || case.objects.iter_enumerated().all(is_plain)
                    && !has_aliases(case)
                    && !self.reuses_what_may_be_owned(case)
                    && case.calls.iter().all(|call| self.passes_what_is_declared(case, call))
                    && self.is_well_formed(case)
                    && self.pairs(case).into_iter().all(has_stated_size))
    }

    /// An object from `new` is there for the code to take over, and a second use of it may be wrong.
    fn reuses_what_may_be_owned(&self, case: &TestCase) -> bool {
        let is_new = |call: &Call| {
            self.unit.callable(call.function).is_some_and(|it| {
                matches!(it.syntax, Syntax::Constructor(_)) && it.result == Passing::Direct
            })
        };
        (0..).zip(&case.calls).filter(|(_, call)| is_new(call)).any(|(call, _)| {
            let arguments = case.calls.iter().flat_map(|it| &it.arguments);
            arguments
                .filter(|it| case.objects[**it].pointer_at(0) == Some(Pointer::Result { call }))
                .count()
                > 1
        })
    }

    /// Whether each pointer argument points to what its own parameter describes, rather than to a
    /// guess at what is behind an opaque type, or to another call's buffer.
    fn passes_what_is_declared(&self, case: &TestCase, call: &Call) -> bool {
        let types = self.types();
        let mut arguments = self.parameter_roles(call.function).iter().zip(&call.arguments);
        arguments.all(|(role, argument)| {
            let value = &case.objects[*argument];
            let pointer = value.pointer_at(0).filter(|_| self.unit.mirror(value.element).is_none());
            let Some(Pointer::Object { object, .. }) = pointer else { return true };
            let target = &case.objects[object];
            let declared = role.pointee.or(types.pointee(value.element));
            match role.span {
                Span::Paired(_) | Span::Fixed(_) => true,
                Span::Text => target.form != Form::Sized,
                Span::Open => {
                    target.form == Form::Growing
                        && declared.is_some_and(|ty| types.same(ty, target.element))
                }
            }
        })
    }

    /// No C code can put anything but 0 or 1 in a `_Bool`, unless through another member of a union.
    fn has_valid_booleans(&self, object: &Object) -> bool {
        let mut rows = self
            .leaves(object)
            .into_iter()
            .filter(|row| row.kind == LeafKind::Bool && !row.in_union);
        rows.all(|row| {
            (0..row.count)
                .all(|index| read_bits(&object.bytes, row.at(index).bit_offset, row.bits) <= 1)
        })
    }

    /// Whether each value of an enum type is one of its enumerators.
    fn has_named_enums(&self, object: &Object) -> bool {
        self.leaves(object).into_iter().all(|row| {
            let TypeKind::Enum { enumerators, .. } = &self.types()[row.ty].kind else {
                return true;
            };
            (0..row.count).all(|index| {
                let value = read_bits(&object.bytes, row.at(index).bit_offset, row.bits);
                object.form == Form::Growing
                    || enumerators.iter().any(|name| name.value as u128 & mask(row.bits) == value)
            })
        })
    }

    pub fn is_declared_nullable(&self, case: &TestCase, slot: PointerSlot) -> bool {
        !self.unit.hints.pointers.is_empty()
            && self
                .leaf_at(case, slot)
                .is_some_and(|leaf| self.role(case, slot.object, leaf).0.nullable == Some(true))
    }

    /// Whether each string is terminated, each buffer as long as it is said to be, and each `_Bool`
    /// valid. Sharing an object between two pointers, or changing bytes, can break that.
    pub fn is_well_formed(&self, case: &TestCase) -> bool {
        let suits = |(role, argument): (&Role, &ObjectId)| {
            let Some(Pointer::Object { object, offset }) = case.objects[*argument].pointer_at(0)
            else {
                return true;
            };
            let target = &case.objects[object];
            match role.span {
                Span::Open => true,
                Span::Text if target.form == Form::Growing => true,
                Span::Text => target.bytes[offset as usize..].contains(&0),
                Span::Fixed(count) => {
                    offset == 0 && (target.form == Form::Growing || target.count >= count)
                }
                Span::Paired(_) => offset == 0,
            }
        };
        let has_its_size = |pair: Pair| {
            let buffer = &case.objects[pair.buffer];
            // With a length that no buffer can have, any end that it has would be ours.
            let is_endless = buffer.form == Form::Growing;
            pair.start > 0
                || self.stated_count(case, pair).map_or(is_endless, |it| it == buffer.count)
        };
        case.calls
            .iter()
            .all(|call| self.parameter_roles(call.function).iter().zip(&call.arguments).all(suits))
            && self.pairs(case).into_iter().all(has_its_size)
            && case.objects.iter().all(|object| self.has_valid_booleans(object))
            && !self.shares_a_mirror(case)
    }

    /// A thunk makes a value of its own for each argument, and so would hide that two are one.
    fn shares_a_mirror(&self, case: &TestCase) -> bool {
        let is_mirror = |pointer| matches!(pointer, Some(Pointer::Object { object, .. }) if self.unit.mirror(case.objects[object].element).is_some());
        self.unit.cxx.is_some()
            && case.calls.iter().any(|call| {
                let pointers =
                    Vec::from_iter(call.arguments.iter().map(|it| case.objects[*it].pointer_at(0)));
                (1..pointers.len())
                    .any(|at| is_mirror(pointers[at]) && pointers[..at].contains(&pointers[at]))
            })
    }
}

/// Whether one call is given the same pointer twice.
fn has_aliases(case: &TestCase) -> bool {
    case.calls.iter().any(|call| {
        let pointers: Vec<_> = call
            .arguments
            .iter()
            .filter_map(|argument| case.objects[*argument].pointer_at(0))
            .collect();
        (1..pointers.len()).any(|position| pointers[..position].contains(&pointers[position]))
    })
}
