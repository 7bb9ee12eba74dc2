//! Makes the smallest value of each kind: calls, objects, and targets for pointers.

use chaski_model::case::{Answer, Call, Form, Object, ObjectId, Pointer, Script, Source, TestCase};
use chaski_model::types::{Signature, TypeId, TypeKind};
use chaski_model::unit::FunctionId;

use super::{Leaf, LeafKind, MAX_OBJECT_BYTES, PointerSlot, Role, Shapes, Span, Usage};

/// A pointer that the code tests for null starts as null this far from an argument.
const MAX_OPTIONAL_DEPTH: usize = 4;

/// A chain that the code follows unchecked must end somewhere.
const MAX_DEPTH: usize = 24;

const MAX_OBJECTS: usize = 600;

impl Shapes {
    /// Whether a test can call this function.
    pub fn can_call(&self, function: FunctionId) -> bool {
        let (types, function) = (self.types(), &self.unit.functions[function]);
        let can_invent = |ty: TypeId| {
            let is_va_list = types
                .pointee(ty)
                .and_then(|target| types.record(target))
                .is_some_and(|record| record.tag.as_deref() == Some("__va_list_tag"));
            (1..=MAX_OBJECT_BYTES).contains(&types[ty].size)
                && types[ty].kind != TypeKind::Unsupported
                && !is_va_list
        };
        function.thunk.is_some()
            && function.parameters.iter().all(|parameter| can_invent(parameter.ty))
    }

    /// Adds a call's arguments to `case`, all zero or undecided, and gives the call.
    pub fn new_call(&self, case: &mut TestCase, function: FunctionId) -> Call {
        let parameters = &self.unit.functions[function].parameters;
        let arguments =
            parameters.iter().map(|parameter| self.new_object(case, parameter.ty, 1, Form::Value));
        Call { function, arguments: arguments.collect() }
    }

    pub fn new_object(
        &self,
        case: &mut TestCase,
        element: TypeId,
        count: u32,
        form: Form,
    ) -> ObjectId {
        let bytes = vec![0; (u64::from(count) * self.types()[element].size) as usize];
        case.objects.push(Object {
            element,
            count,
            form,
            on_heap: false,
            bytes,
            pointers: Vec::new(),
        })
    }

    pub fn signature_of(&self, source: &Source) -> Option<&Signature> {
        match *source {
            Source::Stub(function) => self.types().signature(self.unit.functions[function].ty),
            Source::Callback { ty, .. } => self.types().signature(ty),
            Source::Register { .. } => None,
        }
    }

    /// An answer of zeros, or with an undecided pointer.
    pub(super) fn new_answer(&self, case: &mut TestCase, source: &Source) -> Answer {
        let types = self.types();
        let result = match *source {
            Source::Register { bytes, .. } => {
                let word = types.unsigned_of_size(bytes);
                Some(self.new_object(
                    case,
                    word.unwrap_or(self.unit.byte),
                    if word.is_some() { 1 } else { bytes.into() },
                    Form::Value,
                ))
            }
            _ => self
                .signature_of(source)
                .filter(|signature| types[signature.result].size > 0)
                .map(|signature| self.new_object(case, signature.result, 1, Form::Value)),
        };
        Answer { result, outputs: Vec::new() }
    }

    /// The pointer at `slot`. Of several in a union, the first.
    pub fn leaf_at(&self, case: &TestCase, slot: PointerSlot) -> Option<Leaf> {
        self.leaves(&case.objects[slot.object])
            .into_iter()
            .filter(|leaf| leaf.is_pointer())
            .find_map(|leaf| {
                let index = slot.offset.checked_sub(leaf.offset())? / u32::from(leaf.bits / 8);
                (index < leaf.count && leaf.at(index).offset() == slot.offset)
                    .then(|| leaf.at(index))
            })
    }

    /// The call and position, if `object` is a named argument.
    pub fn as_argument(&self, case: &TestCase, object: ObjectId) -> Option<(FunctionId, usize)> {
        case.calls.iter().find_map(|call| {
            let position = call.arguments.iter().position(|argument| *argument == object)?;
            (position < self.unit.functions[call.function].parameters.len())
                .then_some((call.function, position))
        })
    }

    pub fn is_paired_argument(&self, case: &TestCase, object: ObjectId) -> bool {
        let role =
            |(function, position): (FunctionId, usize)| self.parameter_roles(function)[position];
        self.as_argument(case, object)
            .map(role)
            .is_some_and(|role| matches!(role.span, Span::Paired(_)))
    }

    /// The role and the name of a pointer in `object`.
    pub fn role(&self, case: &TestCase, object: ObjectId, leaf: Leaf) -> (Role, &str) {
        let LeafKind::Pointer(role) = leaf.kind else {
            return (Role::default(), "");
        };
        match (leaf.field, self.as_argument(case, object)) {
            (Some((record, position)), _) => {
                (role, &self.types().records[record].fields[position as usize].name)
            }
            (None, Some((function, position))) => (
                self.parameter_roles(function)[position],
                &self.unit.functions[function].parameters[position].name,
            ),
            (None, None) => (role, ""),
        }
    }

    /// Gives the pointer `leaf` of `object` the smallest target that suits its use, if there is one.
    pub fn point(
        &self,
        case: &mut TestCase,
        object: ObjectId,
        leaf: Leaf,
        usage: Usage,
    ) -> Option<()> {
        let types = self.types();
        let (role, name) = self.role(case, object, leaf);
        if self.unit.class_behind(leaf.ty).is_some() {
            let is_optional = usage == Usage::Compared && !role.is_nonnull();
            let null = |case: &mut TestCase| {
                case.objects[object].set_pointer(leaf.offset(), Some(Pointer::Null))
            };
            return self
                .make_object(case, object, None)
                .or_else(|| is_optional.then(|| null(case)));
        }
        let declared = role.pointee.or(types.pointee(leaf.ty))?;
        let pointee = match usage {
            Usage::Cast(ty) if types[ty].size > types[declared].size => ty,
            _ => declared,
        };
        let ancestors = ancestors(case, object);
        let is_recursive = types.record(pointee).is_some()
            && ancestors
                .iter()
                .any(|ancestor| types.same(case.objects[*ancestor].element, pointee));
        let is_optional = usage == Usage::Compared && !role.is_nonnull();
        let is_possible = ancestors.len() < MAX_DEPTH
            && case.objects.len() < MAX_OBJECTS
            && types[pointee].size <= MAX_OBJECT_BYTES;
        let pointer = if is_optional
            && (is_recursive || ancestors.len() > MAX_OPTIONAL_DEPTH || !is_possible)
        {
            Pointer::Null
        } else if !is_possible {
            return None;
        } else if types.signature(pointee).is_some() {
            let name = if name.is_empty() { "callback" } else { name }.to_owned();
            let script =
                Script { source: Source::Callback { name, ty: pointee }, answers: Vec::new() };
            Pointer::Callback(case.scripts.push(script))
        } else if types.is_stream(pointee) {
            Pointer::Stream(self.new_object(case, self.unit.character, 0, Form::Content))
        } else {
            Pointer::Object {
                object: self.new_target(case, pointee, declared, role.span),
                offset: 0,
            }
        };
        let holder = &mut case.objects[object];
        holder
            .bytes
            .get_mut(leaf.offset() as usize..leaf.offset() as usize + usize::from(leaf.bits / 8))?
            .fill(0);
        holder.set_pointer(leaf.offset(), Some(pointer));
        Some(())
    }

    fn new_target(
        &self,
        case: &mut TestCase,
        pointee: TypeId,
        declared: TypeId,
        span: Span,
    ) -> ObjectId {
        let types = self.types();
        match span {
            // The length of a `void *` counts bytes, whatever it is cast to.
            Span::Paired(_) if types[declared].size == 0 => {
                self.new_object(case, self.unit.byte, 0, Form::Sized)
            }
            _ if types[pointee].size == 0 => {
                self.new_object(case, self.unit.byte, 0, Form::Growing)
            }
            Span::Text if pointee == declared => self.new_object(case, pointee, 1, Form::Text),
            Span::Fixed(count) if u64::from(count) * types[pointee].size <= MAX_OBJECT_BYTES => {
                self.new_object(case, pointee, count, Form::Sized)
            }
            _ => self.new_object(case, pointee, 1, Form::Growing),
        }
    }

    /// Whether a cast to `ty` says what an object really is: it had no type, or was a base struct.
    pub(crate) fn can_retype(&self, object: &Object, ty: TypeId) -> bool {
        let types = self.types();
        let is_untyped = object.count == 0 && object.element == self.unit.byte;
        let is_base = object.count == 1
            && self.starts_like(ty, object.element)
            && types[ty].size > types[object.element].size;
        object.form == Form::Growing
            && (is_untyped || is_base)
            && (1..=MAX_OBJECT_BYTES).contains(&types[ty].size)
    }

    /// Whether a struct starts with `base`, or with the same field as `base`.
    fn starts_like(&self, derived: TypeId, base: TypeId) -> bool {
        let types = self.types();
        let first = |ty: TypeId| Some(types.record(ty)?.fields.first()?.ty);
        let Some(first_of_base) = first(base) else { return false };
        std::iter::successors(first(derived), |ty| first(*ty))
            .any(|ty| types.same(ty, base) || types.same(ty, first_of_base))
    }

    pub(crate) fn can_merge(&self, case: &TestCase, a: ObjectId, b: ObjectId) -> bool {
        let (a, b) = (&case.objects[a], &case.objects[b]);
        let size = |object: &Object| self.types()[object.element].size;
        !a.on_heap
            && !b.on_heap
            && (self.types().same(a.element, b.element) || size(a) == 1 && size(b) == 1)
    }
}

/// `object`, the object that points to it, and so on up to an argument.
fn ancestors(case: &TestCase, object: ObjectId) -> Vec<ObjectId> {
    let mut chain = vec![object];
    while let Some(parent) = case.objects.position(|holder| {
        let child = chain[chain.len() - 1];
        holder.pointers.iter().any(
            |(_, pointer)| matches!(pointer, Pointer::Object { object, .. } if *object == child),
        )
    }) && !chain.contains(&parent)
    {
        chain.push(parent);
    }
    chain
}
