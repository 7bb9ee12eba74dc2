//! Builds objects and static state by calling the unit's own functions before the one under test.
//!
//! A sequence grows by grafting: an input that was good for another function becomes the start of
//! this one, and a handle that it made or used is passed on. Since those inputs are sequences too,
//! long ones arise from short ones that each did something new.

use chaski_exec::input::{Copier, insert_calls, remove_call, renumber_results};
use chaski_model::case::{Call, Form, ObjectId, Pointer, Source, TestCase};
use chaski_model::types::RecordId;
use chaski_model::unit::FunctionId;

use super::{Mutator, pick};
use crate::catalogue::{handle_type, holder_type};

pub(super) const MAX_CALLS: usize = 12;

impl<'m> Mutator<'m, '_> {
    pub(super) fn change_sequence(&mut self, case: &mut TestCase) -> Option<()> {
        match self.rng.u8(..10) {
            0 => self.remove_call(case),
            _ if case.calls.len() >= MAX_CALLS => None,
            1..5 => self.graft_handle(case),
            5..7 => self.insert_user(case),
            7 => self.repeat_call(case),
            _ => self.graft_state(case),
        }
    }

    /// The named arguments of a call that point to a record.
    fn handle_arguments(&self, call: &Call) -> Vec<(ObjectId, RecordId)> {
        let unit = self.lab.program.unit();
        let parameters = unit.functions[call.function].parameters.iter().zip(&call.arguments);
        parameters
            .filter_map(|(parameter, argument)| {
                Some((*argument, handle_type(&unit.types, parameter.ty)?))
            })
            .collect()
    }

    /// The pointers to a `record` that the calls in `range` return, store or are given.
    fn handles(
        &self,
        case: &TestCase,
        range: std::ops::Range<usize>,
        record: RecordId,
    ) -> Vec<Pointer> {
        let unit = self.lab.program.unit();
        let mut handles = Vec::new();
        for (position, call) in range.clone().zip(&case.calls[range]) {
            let function = &unit.functions[call.function];
            if handle_type(&unit.types, function.result) == Some(record) {
                handles.push(Pointer::Result { call: position as u32 });
            }
            for (parameter, argument) in function.parameters.iter().zip(&call.arguments) {
                match case.objects[*argument].pointer_at(0) {
                    Some(Pointer::Object { object, offset: 0 })
                        if holder_type(&unit.types, parameter.ty) == Some(record) =>
                    {
                        handles.push(Pointer::Stored(object));
                    }
                    Some(Pointer::Null) | None => {}
                    Some(pointer) => handles.extend(
                        (handle_type(&unit.types, parameter.ty) == Some(record)).then_some(pointer),
                    ),
                }
            }
        }
        handles
    }

    pub(super) fn example(&mut self, function: FunctionId) -> Option<&'m TestCase> {
        pick(self.rng, &self.lab.standings.examples[function]).map(|example| &**example)
    }

    /// Gives an argument a handle that earlier calls made: ones already there, or a graft.
    fn graft_handle(&mut self, case: &mut TestCase) -> Option<()> {
        let position = if self.rng.u8(..4) == 0 {
            self.rng.usize(..case.calls.len())
        } else {
            case.calls.len() - 1
        };
        let (argument, record) = *pick(self.rng, &self.handle_arguments(&case.calls[position]))?;
        let mut source = 0..position;
        if position == 0 || self.rng.u8(..3) != 0 {
            let handlers = self.lab.catalogue.handlers(record);
            let drawn = [*pick(self.rng, handlers)?, *pick(self.rng, handlers)?];
            let example =
                self.example(drawn[usize::from(self.lab.catalogue.is_initialiser(drawn[1]))])?;
            (case.calls.len() + example.calls.len() <= MAX_CALLS).then_some(())?;
            prepend(case, example);
            source = example.calls.len() - 1..example.calls.len();
        }
        let handle = *pick(self.rng, &self.handles(case, source.clone(), record))?;
        // Objects that were used together, such as a device and its configuration, often must be again.
        let user = case.calls.iter().find(|call| call.arguments.contains(&argument))?;
        for (other, kind) in
            self.handle_arguments(user).into_iter().filter(|other| other.1 != record)
        {
            if let (Some(companion), true) =
                (self.handles(case, source.clone(), kind).pop(), self.rng.u8(..4) != 0)
            {
                case.objects[other].set_pointer(0, Some(companion));
            }
        }
        let old = case.objects[argument].pointer_at(0);
        case.objects[argument].set_pointer(0, Some(handle));
        self.keep_buffers(case, old, handle);
        Some(())
    }

    /// A struct that its caller owns often has fields that the caller sets, such as the buffers of
    /// a stream. Those of the invented struct carry over to the one that takes its place.
    fn keep_buffers(&mut self, case: &mut TestCase, old: Option<Pointer>, new: Pointer) {
        let (Some(Pointer::Object { object: old, .. }), Pointer::Object { object: new, .. }) =
            (old, new)
        else {
            return;
        };
        let shapes = self.lab.program.shapes();
        for pair in shapes
            .pairs(case)
            .into_iter()
            .filter(|pair| pair.length.object == old && pair.start == 0)
        {
            let pointer = Pointer::Object { object: pair.buffer, offset: 0 };
            let slot = case.objects[old]
                .pointers
                .iter()
                .find(|entry| entry.1 == pointer)
                .map(|entry| entry.0);
            if let Some(offset) = slot.filter(|offset| {
                u64::from(*offset) + self.lab.program.module().pointer_size.bytes()
                    <= case.objects[new].bytes.len() as u64
                    && case.objects[new].pointer_at(*offset).is_none()
            }) {
                case.objects[new].set_pointer(offset, Some(pointer));
                shapes.adopt_length(case, pair.buffer);
            }
        }
    }

    /// Calls something else on a handle before one of its uses.
    fn insert_user(&mut self, case: &mut TestCase) -> Option<()> {
        let position =
            case.calls.len() - 1 - self.rng.usize(..case.calls.len()).min(self.rng.usize(..2));
        let (argument, record) = *pick(self.rng, &self.handle_arguments(&case.calls[position]))?;
        let handle =
            case.objects[argument].pointer_at(0).filter(|pointer| *pointer != Pointer::Null)?;
        let function = *pick(self.rng, self.lab.catalogue.handlers(record))?;
        let call = self.call_of(case, function);
        let mut takers = self.handle_arguments(&call);
        takers.retain(|taker| taker.1 == record);
        let (taker, _) =
            *takers.get(self.rng.usize(..takers.len().max(1)).min(self.rng.usize(..3)))?;
        case.objects[taker].set_pointer(0, Some(handle));
        for (other, record) in
            self.handle_arguments(&call).into_iter().filter(|(other, _)| *other != taker)
        {
            if let Some(handle) = pick(self.rng, &self.handles(case, 0..position, record)) {
                case.objects[other].set_pointer(0, Some(*handle));
            }
        }
        insert_calls(case, position, vec![call]);
        Some(())
    }

    /// A call with the plain arguments of an example, if there is one.
    pub(super) fn call_of(&mut self, case: &mut TestCase, function: FunctionId) -> Call {
        let Some((example, call)) =
            self.example(function).and_then(|example| Some((example, example.calls.last()?)))
        else {
            return self.lab.program.shapes().new_call(case, function);
        };
        let mut copier = Copier::new(example, case);
        let arguments: Vec<ObjectId> =
            call.arguments.iter().map(|argument| copier.object(*argument)).collect();
        for &argument in &arguments {
            case.objects[argument].pointers.retain(|(_, pointer)| {
                !matches!(pointer, Pointer::Result { .. } | Pointer::Stored(_))
            });
        }
        Call { function, arguments }
    }

    /// Makes a call twice, on the same handles and with copies of its other arguments.
    fn repeat_call(&mut self, case: &mut TestCase) -> Option<()> {
        let position = self.rng.usize(..case.calls.len());
        let mut call = case.calls[position].clone();
        let handles = self.handle_arguments(&call);
        (!handles.is_empty() || !self.lab.catalogue.reach(call.function).state.is_empty())
            .then_some(())?;
        for argument in &mut call.arguments {
            let mut value = case.objects[*argument].clone();
            if let [(_, Pointer::Object { object, .. })] = value.pointers.as_mut_slice()
                && case.objects[*object].form != Form::Value
                && handles.iter().all(|handle| handle.0 != *argument)
            {
                *object = case.objects.push(case.objects[*object].clone());
            }
            *argument = case.objects.push(value);
        }
        insert_calls(case, position, vec![call]);
        Some(())
    }

    /// Starts with calls that leave something in the static state that the last call uses.
    fn graft_state(&mut self, case: &mut TestCase) -> Option<()> {
        let data = *pick(self.rng, &self.lab.catalogue.reach(self.entry).state)?;
        let function = *pick(self.rng, self.lab.catalogue.sharers(data))?;
        if self.rng.bool() {
            let call = self.call_of(case, function);
            insert_calls(case, case.calls.len() - 1, vec![call]);
        } else {
            prepend(
                case,
                self.example(function)
                    .filter(|example| case.calls.len() + example.calls.len() <= MAX_CALLS)?,
            );
        }
        Some(())
    }

    fn remove_call(&mut self, case: &mut TestCase) -> Option<()> {
        let before_last = case.calls.len().checked_sub(1).filter(|count| *count > 0)?;
        remove_call(case, self.rng.usize(..before_last))
    }
}

/// Puts all the calls of `example` first, with the stubs and globals that they rely on.
pub(super) fn prepend(case: &mut TestCase, example: &TestCase) {
    renumber_results(case, 0, example.calls.len() as i32);
    let is_new_stub = |source: &Source| {
        !matches!(source, Source::Callback { .. })
            && case.scripts.iter().all(|script| script.source != *source)
    };
    let stubs: Vec<_> = example
        .scripts
        .indices()
        .filter(|script| is_new_stub(&example.scripts[*script].source))
        .collect();
    let mut globals = example.globals.clone();
    globals.retain(|(global, _)| case.globals.iter().all(|(set, _)| set != global));
    let mut copier = Copier::new(example, case);
    let mut calls = example.calls.clone();
    let values = calls
        .iter_mut()
        .flat_map(|call| &mut call.arguments)
        .chain(globals.iter_mut().map(|global| &mut global.1));
    values.for_each(|value| *value = copier.object(*value));
    stubs.into_iter().for_each(|script| _ = copier.script(script));
    case.calls.splice(0..0, calls);
    case.globals.extend(globals);
    case.failing_allocations.clear();
}
