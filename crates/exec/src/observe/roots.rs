//! Chooses where to look after a run: results, handles, inputs, globals and the environment.

use chaski_ir::Symbol;
use chaski_model::case::{Form, ObjectId, Pointer, Source, TestCase};
use chaski_model::cxx::{Passing, Syntax};
use chaski_model::test::{Check, Expected, Place, Root};
use chaski_model::types::{Home, Types};
use chaski_model::unit::GlobalId;

use super::MAX_PRINTED_BYTES;
use super::values::{Baseline, Spot, number};
use crate::machine::State;
use crate::memory::Memory;

/// How many checks it takes to show that a call left things alone.
const MAX_UNCHANGED: usize = 3;

/// Of a stub that is called more often, the first few arguments tell nothing.
const MAX_CALLS_WITH_ARGUMENTS: u32 = 4;

const LARGE_BYTES: u64 = 128;

pub(super) struct Inspector<'a, 'p> {
    pub state: &'a State<'p>,
    /// Memory as it was before the last call.
    pub earlier: &'a Memory,
    pub types: &'a Types,
    /// Whether statics and the fields of private structs are read.
    pub sees_private: bool,
    pub after_call: u32,
    pub checks: Vec<Check>,
    pub visited: Vec<u64>,
    case: &'a TestCase,
}

impl<'a, 'p> Inspector<'a, 'p> {
    pub fn new(state: &'a State<'p>, earlier: &'a Memory, case: &'a TestCase) -> Self {
        Self {
            state,
            earlier,
            types: &state.program.unit().types,
            sees_private: state.program.shapes.is_white_box(case),
            after_call: 0,
            checks: Vec::new(),
            visited: Vec::new(),
            case,
        }
    }

    /// Reading what is private ties a test to the code's arrangement, and what has not changed says
    /// little. So each is checked only if there is nothing better.
    pub fn inspect(mut self, has_returned: bool) -> Vec<Check> {
        if self.case.process.is_some() {
            return self.program();
        }
        self.results();
        if !has_returned {
            return self.checks;
        }
        self.memory(Baseline::Earlier);
        if self.is_silent() && !self.sees_private {
            self.sees_private = true;
            self.memory(Baseline::Earlier);
        }
        self.environment();
        let environment = &self.state.environment;
        let has_effect = environment.calls.iter().any(|count| *count > 0)
            || !environment.streams[1].bytes.is_empty()
            || self.has_freed();
        if self.is_silent() && !has_effect {
            let most = self.checks.len() + MAX_UNCHANGED;
            self.memory(Baseline::Zeros);
            self.checks.truncate(most);
        }
        self.checks
    }

    /// A program is seen from outside: its effects, and what it passes to its own missing functions.
    fn program(mut self) -> Vec<Check> {
        let unit = self.state.program.unit();
        let has_flushed = self.state.environment.process.has_flushed;
        self.environment();
        self.checks.retain(|check| match check.place.root {
            Root::StubArgument { script, .. } if has_flushed => matches!(
                self.case.scripts[script].source,
                Source::Stub(function) if unit.functions[function].home != Home::SystemHeader
            ),
            _ => false,
        });
        let effects = Check {
            after_call: 0,
            place: Place { root: Root::Process, path: Vec::new() },
            ty: unit.character,
            expected: Expected::Effects(Box::new(super::process::effects(self.state))),
        };
        self.checks.insert(0, effects);
        self.checks
    }

    /// Whether the last call freed an input or a handle.
    fn has_freed(&self) -> bool {
        let handles = self.state.results.iter().map(|result| self.state.pointer_at(*result));
        self.state.inputs.iter().copied().chain(handles).any(|address| {
            self.earlier.object(address).is_some() && self.state.memory.object(address).is_none()
        })
    }

    fn is_silent(&self) -> bool {
        self.checks.iter().all(|check| check.after_call != self.after_call)
    }

    fn memory(&mut self, baseline: Baseline) {
        self.handles(baseline);
        self.inputs(baseline);
        self.globals(baseline);
        self.visited.clear();
    }

    fn result(&self, position: u32, baseline: Baseline) -> Spot {
        let function = self.case.calls[position as usize].function;
        let ty = self.state.program.unit().functions[function].result;
        Spot::root(Root::Result(position), ty, self.state.results[position as usize], baseline)
    }

    fn results(&mut self) {
        for position in 0..self.state.results.len() as u32 {
            self.after_call = position;
            let spot = self.result(position, Baseline::Nothing);
            let unit = self.state.program.unit();
            let passing = unit
                .callable(self.case.calls[position as usize].function)
                .map(|it| (it.result, &it.syntax));
            let is_never_null = matches!(
                passing,
                Some((Passing::Value | Passing::Reference, _) | (_, Syntax::Constructor(_)))
            );
            if is_never_null {
                continue;
            } else if position as usize + 1 == self.case.calls.len()
                && unit.class_behind(spot.ty).is_none()
            {
                self.value(&spot);
            } else if self.types.pointee(spot.ty).is_some() {
                // What it pointed to may have changed since.
                let is_null = self.state.pointer_at(spot.address) == 0;
                self.check(&spot, if is_null { Expected::Null } else { Expected::NotNull });
            } else if self.types.record(spot.ty).is_none() || unit.mirror(spot.ty).is_some() {
                self.value(&spot);
            }
        }
    }

    /// What earlier calls made.
    fn handles(&mut self, baseline: Baseline) {
        for position in 0..self.after_call {
            let spot = self.result(position, baseline);
            if let Some(pointee) = self.types.pointee(spot.ty) {
                self.follow(&spot, pointee, self.state.pointer_at(spot.address), baseline);
            }
        }
    }

    fn is_given_to_last_call(&self, object: ObjectId) -> bool {
        let pointer = Some(Pointer::Object { object, offset: 0 });
        let mut arguments = self.case.calls.last().into_iter().flat_map(|call| &call.arguments);
        arguments.any(|argument| self.case.objects[*argument].pointer_at(0) == pointer)
    }

    fn inputs(&mut self, baseline: Baseline) {
        let mut objects: Vec<_> = self.case.objects.iter_enumerated().collect();
        // A large context must not crowd out the small struct that receives the answer.
        objects.sort_by_key(|(_, object)| self.types[object.element].size > LARGE_BYTES);
        for (id, object) in objects {
            let (address, ty) = (self.state.inputs[id], &self.types[object.element]);
            let is_given = self.is_given_to_last_call(id);
            if matches!(object.form, Form::Value | Form::Content)
                || self.state.memory.object(address).is_none()
                || baseline == Baseline::Zeros && (ty.is_const || !is_given)
            {
                continue;
            }
            // What a mirror points to is part of its value, and only the last call can have changed that.
            if self.state.program.unit().mirror(object.element).is_some() {
                let spot = Spot::root(Root::Object(id), object.element, address, Baseline::Nothing);
                if is_given
                    && !ty.is_const
                    && baseline == Baseline::Earlier
                    && self.checks.iter().all(|it| it.place.root != Root::Object(id))
                {
                    self.value(&spot);
                }
                continue;
            }
            // A zero that the code stored in an output looks like no change.
            let is_output = is_given
                && object.count == 1
                && (object.form == Form::Growing || self.state.program.unit().cxx.is_some())
                && !ty.is_const
                && ty.size > 1
                && self.is_number(object.element);
            let baseline = if is_output { Baseline::Nothing } else { baseline };
            let spot = Spot::root(Root::Object(id), object.element, address, baseline);
            self.row(&spot, object.element, object.count.into());
        }
    }

    fn is_named_by_last_call(&self, global: GlobalId) -> bool {
        let program = self.state.program;
        let body = self.case.calls.last().and_then(|call| program.body(call.function));
        body.zip(program.storage[global]).is_some_and(|(body, data)| {
            program.references.functions[body].symbols.contains(&Symbol::Data(data))
        })
    }

    fn globals(&mut self, baseline: Baseline) {
        let (program, memory) = (self.state.program, &self.state.memory);
        for (id, global) in program.unit().globals.iter_enumerated() {
            let Some(address) = program.address_of_global(id) else { continue };
            let extent = memory.extent(address);
            let is_of_interest = match baseline {
                Baseline::Zeros => self.is_named_by_last_call(id),
                _ => {
                    self.types.pointee(global.ty).is_some()
                        || memory.bytes(extent.clone()) != self.earlier.bytes(extent)
                }
            };
            if is_of_interest
                && !self.types[global.ty].is_const
                && (self.sees_private || !global.is_static)
                && global.home != Home::SystemHeader
            {
                self.value(&Spot::root(Root::Global(id), global.ty, address, baseline));
            }
        }
    }

    fn environment(&mut self) {
        let (environment, unit) = (&self.state.environment, self.state.program.unit());
        let mut add = |root, ty, expected| {
            self.checks.push(Check {
                after_call: self.after_call,
                place: Place { root, path: Vec::new() },
                ty,
                expected,
            });
        };
        let is_brief = |script| environment.calls[script] <= MAX_CALLS_WITH_ARGUMENTS;
        let received = environment.received.iter();
        for received in received.filter(|it| !it.bytes.is_empty() && is_brief(it.script)) {
            let root = Root::StubArgument {
                script: received.script,
                call: received.call,
                position: received.position,
            };
            if let Some(expected) = number(self.state, received.ty, &received.bytes, 0, None) {
                add(root, received.ty, expected);
            }
        }
        // A register's own type may appear in no declaration, and then the unit does not list it.
        let holder_of = |bytes: u8| {
            let is_holder =
                |ty| unit.types.signedness(ty).is_some() && unit.types[ty].size >= bytes.into();
            unit.types.types.indices().find(|ty| is_holder(*ty))
        };
        for &(script, value) in &environment.written {
            if let Source::Register { bytes, .. } = self.case.scripts[script].source
                && let Some(ty) = self.types.unsigned_of_size(bytes).or_else(|| holder_of(bytes))
            {
                add(Root::Register(script), ty, Expected::Int(value.into()));
            }
        }
        for stream in environment.streams.iter().filter(|stream| stream.is_written) {
            if let Some(content) = stream.content {
                let bytes = &stream.bytes[..stream.bytes.len().min(MAX_PRINTED_BYTES)];
                add(Root::Stream(content), unit.character, Expected::Bytes(bytes.to_vec()));
            }
        }
    }
}
