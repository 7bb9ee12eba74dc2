//! Puts a test case into memory, and makes its calls.

use chaski_model::case::{Call, Form, ObjectId, Pointer, Source, TestCase};
use chaski_model::types::TypeId;
use chaski_model::unit::FunctionId;

use super::access::BYTES_PER_FUEL;
use super::{Mode, State, Step, Stop, stop};
use crate::input::Need;
use crate::memory::Region;
use crate::trace::{Shadow, Tracer, View};

/// What setting up one object costs, beside its bytes.
const FUEL_PER_OBJECT: i64 = 4;

impl State<'_> {
    /// Runs all of `case`. It stops at the first call that does not return.
    pub fn run_case(
        &mut self,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        tracer.begin();
        self.place_objects(case)?;
        shadow.begin(View(self), case);
        for &constructor in &self.program.module.constructors {
            self.start(constructor, &[0; 3], shadow)?;
            self.finish_call(case, tracer, shadow)?;
        }
        for &(global, value) in &case.globals {
            let Some(address) = self.program.address_of_global(global) else {
                return stop(Stop::Invalid);
            };
            let size = case.objects[value].bytes.len() as u64;
            self.copy(address, self.inputs[value], size, true, case, shadow)?;
        }
        for &function in &self.program.unit().hints.set_up {
            self.begin_call(&Call { function, arguments: Vec::new() }, case, shadow)?;
            self.finish_call(case, tracer, shadow)?;
        }
        match (&case.process, &case.calls[..]) {
            (None, _) | (_, []) => {}
            (_, [main]) if self.program.main() == Some(main.function) => {
                return self.run_program(main, case, tracer, shadow);
            }
            _ => return stop(Stop::Invalid),
        }
        let ended = case.calls.iter().try_for_each(|call| {
            let result = self.begin_call(call, case, shadow)?;
            self.finish_call(case, tracer, shadow).map(|()| self.results.push(result))
        });
        if self.program.unit().cxx.is_some() {
            self.wind_up(ended, case, tracer, shadow)
        } else {
            ended
        }
    }

    pub(super) fn finish_call(
        &mut self,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        match self.execute(case, tracer, shadow) {
            Stop::Returned => {
                self.unwinding.thrown.take().map_or(Ok(()), |it| stop(Stop::Threw(it)))
            }
            reason => stop(reason),
        }
    }

    fn place_objects(&mut self, case: &TestCase) -> Step {
        let program = self.program;
        for (id, object) in case.objects.iter_enumerated() {
            let size = object.bytes.len() as u64;
            if !self.memory.has_room(size, self.mode.max_bytes()) {
                return stop(Stop::Invalid);
            }
            self.fuel -= FUEL_PER_OBJECT + (size / BYTES_PER_FUEL) as i64;
            let align = program.unit().types[object.element].align;
            self.inputs.push(match object.form {
                Form::Growing if self.blanks_outputs => {
                    self.memory.allocate(size, align, Region::Input(id))
                }
                _ => self.memory.allocate_from(&object.bytes, align, Region::Input(id)),
            });
        }
        for (id, script) in case.scripts.iter_enumerated() {
            let is_callback = matches!(script.source, Source::Callback { .. });
            let address =
                if is_callback { self.memory.allocate(0, 16, Region::Callback(id)) } else { 0 };
            self.environment.callbacks.push(address);
            self.environment.calls.push(0);
        }
        if let Some(content) = case.standard_input {
            self.environment.streams[0].content = Some(content);
            self.environment.streams[0].bytes.clone_from(&case.objects[content].bytes);
        }
        for (id, object) in case.objects.iter_enumerated() {
            if self.mode == Mode::Exploring {
                for offset in program.shapes.open_pointers(object) {
                    let stand_in = self.memory.allocate(0, 16, Region::Undecided(id, offset));
                    self.poke(id, offset, stand_in);
                    self.fuel -= 1;
                }
            }
            for &(offset, pointer) in &object.pointers {
                let address = self.resolve(pointer, case)?;
                self.poke(id, offset, address);
            }
        }
        Ok(())
    }

    fn resolve(&mut self, pointer: Pointer, case: &TestCase) -> Step<u64> {
        Ok(match pointer {
            Pointer::Null | Pointer::Result { .. } | Pointer::Stored(_) => 0,
            Pointer::Object { object, offset } => self.inputs[object] + u64::from(offset),
            Pointer::Function(function) => match self.program.address_of_function(function) {
                Some(address) => address,
                None => return stop(Stop::Invalid),
            },
            Pointer::Callback(script) => self.environment.callbacks[script],
            Pointer::Stream(content) => self.open_stream(content, case)?,
        })
    }

    fn poke(&mut self, object: ObjectId, offset: u32, address: u64) {
        let size = self.memory.pointer_size.bytes();
        if let Some(at) = self.memory.writable(self.inputs[object] + u64::from(offset), size) {
            self.memory.store(at, size as usize, address, 0);
        }
    }

    /// Up to 8 bytes of memory, or 0 if they cannot be read.
    pub fn peek(&self, address: u64, size: u64) -> u64 {
        let size = size.min(8);
        self.memory.readable(address, size).map_or(0, |at| self.memory.load(at, size as usize).0)
    }

    /// Bytes of memory, if they can be read and are all initialised.
    pub fn bytes_at(&self, address: u64, size: u64) -> Option<&[u8]> {
        let at = self.memory.readable(address, size)?;
        let range = at..at + size as usize;
        self.memory
            .undefined(range.clone())
            .iter()
            .all(|mask| *mask == 0)
            .then(|| self.memory.bytes(range))
    }

    /// Enters the thunk of a call, and gives the address that its result will have.
    pub(super) fn begin_call(
        &mut self,
        call: &Call,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        let unit = self.program.unit();
        let function = &unit.functions[call.function];
        for (position, &argument) in call.arguments.iter().enumerate() {
            match unit.class_behind(case.objects[argument].element) {
                Some(class) => self.hand_over_object((call, position), class, case, shadow)?,
                None => self.hand_over_handle(argument, case, shadow)?,
            }
        }
        if function.variadic {
            self.place_variadic(&call.arguments[function.parameters.len()..], case, shadow)?;
        }
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.splice(.., call.arguments.iter().map(|argument| self.inputs[*argument]));
        let result = self.enter_thunk(call.function, &arguments, shadow);
        self.arguments = arguments;
        result
    }

    /// `arguments` are the addresses of their values.
    pub(super) fn enter_thunk(
        &mut self,
        id: FunctionId,
        arguments: &[u64],
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        let unit = self.program.unit();
        let function = &unit.functions[id];
        let Some(thunk) = self.program.thunk(id) else { return stop(Stop::Invalid) };
        let word = self.memory.pointer_size.bytes();
        let table = self.memory.allocate(word * arguments.len() as u64, 8, Region::Heap);
        shadow.clear_memory(self.memory.extent(table));
        for (position, address) in (0..).zip(arguments) {
            self.memory
                .write_bytes(table + word * position, &address.to_le_bytes()[..word as usize]);
        }
        let result_type = &unit.types[function.result];
        let result = self.memory.allocate(result_type.size, result_type.align, Region::Heap);
        shadow.clear_memory(self.memory.extent(result));
        self.start(thunk, &[table, result], shadow)?;
        Ok(result)
    }

    /// Gives an argument the pointer that an earlier call made. A test that passes on what it has
    /// already destroyed, or a null that stands for a failure, shows nothing about the code.
    fn hand_over_handle(
        &mut self,
        argument: ObjectId,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let place = match case.objects[argument].pointer_at(0) {
            Some(Pointer::Result { call }) => self.results.get(call as usize).copied(),
            Some(Pointer::Stored(holder)) => Some(self.inputs[holder]),
            Some(Pointer::Object { object, .. })
                if !self.memory.slot(self.inputs[object]).is_alive =>
            {
                None
            }
            _ => return Ok(()),
        };
        let handle = place.and_then(|place| self.initialised_pointer_at(place));
        match handle.and_then(|handle| self.memory.object(handle).map(|slot| (handle, slot.region)))
        {
            None | Some((_, Region::Nowhere | Region::Undecided(..))) => stop(Stop::Invalid),
            Some((handle, _)) => self.write_bytes(
                self.inputs[argument],
                &self.memory.pointer_size.image(handle),
                case,
                shadow,
            ),
        }
    }

    fn place_variadic(
        &mut self,
        arguments: &[ObjectId],
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let types = &self.program.unit().types;
        let mut end = 0u64;
        let mut offsets = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            let ty = &types[case.objects[argument].element];
            let place = chaski_ir::variadic_place(end, ty.size, ty.align, types.pointer_size);
            offsets.push((argument, place.start, ty.size));
            end = place.end;
        }
        let area = self.memory.allocate_zeroed(end, 16, Region::Heap);
        shadow.clear_memory(self.memory.extent(area));
        for (argument, offset, size) in offsets {
            self.copy(area + offset, self.inputs[argument], size, true, case, shadow)?;
        }
        self.environment.variadic_arguments = area;
        self.environment.variadic_taken = 0;
        Ok(())
    }

    /// The code is about to take a variadic argument; the test case must have one of that type.
    pub(super) fn expect_variadic(&mut self, ty: TypeId, case: &TestCase) -> Step {
        if self.mode == Mode::WholeProgram || !self.only_entry_is_variadic() {
            return Ok(());
        }
        let unit = self.program.unit();
        let call = self.results.len();
        let Some(Call { function, arguments }) = case.calls.get(call) else { return Ok(()) };
        let position = unit.functions[*function].parameters.len() + self.environment.variadic_taken;
        self.environment.variadic_taken += 1;
        match arguments.get(position) {
            Some(&argument) if unit.types.same(case.objects[argument].element, ty) => Ok(()),
            _ => stop(Stop::Need(Need::Variadic { call, position, ty })),
        }
    }
}
