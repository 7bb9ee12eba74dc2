//! The objects of C++ that a test case's calls make: passing them on, observing and destroying them.

use chaski_model::case::{Call, Pointer, TestCase};
use chaski_model::cxx::Passing;
use chaski_model::types::RecordId;
use chaski_model::unit::FunctionId;

use super::{Mode, State, Step, Stop, stop};
use crate::code::transfer;
use crate::input::{Need, PointerSlot, Usage};
use crate::memory::Region;
use crate::trace::{Shadow, Tracer};

/// An object goes by the position of the call that gave it.
#[derive(Default)]
pub(crate) struct Objects {
    /// Those that have been given away or destroyed.
    gone: Vec<usize>,
    /// The addresses of those that are the test's variables.
    variables: Vec<u64>,
    /// The address of each observer's result.
    pub observed: Vec<u64>,
    /// What follows the last call. A reset leaves it as it is.
    pub epilogue: Epilogue,
}

#[derive(Clone, Default)]
pub(crate) struct Epilogue {
    pub observers: Vec<(u32, FunctionId)>,
    /// The run ends where a test makes its checks.
    pub keeps_objects: bool,
}

impl Objects {
    pub fn reset(&mut self) {
        self.gone.clear();
        self.variables.clear();
        self.observed.clear();
    }

    pub fn is_variable(&self, address: u64) -> bool {
        self.variables.contains(&address)
    }
}

impl State<'_> {
    pub(super) fn place_variable(
        &mut self,
        size: u64,
        align: u64,
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        if !self.memory.has_room(size, self.mode.max_bytes() / 16) {
            return stop(Stop::Invalid);
        }
        let address = self.memory.allocate(size, align as u32, Region::Stack);
        shadow.clear_memory(self.memory.extent(address));
        self.objects.variables.push(address);
        Ok(address)
    }

    pub(super) fn is_in_delete(&self) -> bool {
        self.program
            .function_at(self.site)
            .is_some_and(|id| self.program.module.functions[id].name.starts_with("_Zd"))
    }

    /// A destructor starts. What the test owns outlasts a member at the same address.
    pub(super) fn note_destroyed(&mut self, address: u64, case: &TestCase) {
        let unit = self.program.unit();
        for (position, call) in case.calls.iter().enumerate().take(self.results.len()) {
            let is_borrowed =
                unit.callable(call.function).is_some_and(|it| !it.result.owns_result());
            if is_borrowed && self.pointer_at(self.results[position]) == address {
                self.objects.gone.push(position);
            }
        }
    }

    /// The object that a call gave, if a test can still use it.
    pub fn object_of(&self, call: usize) -> Option<u64> {
        let address = self.initialised_pointer_at(*self.results.get(call)?)?;
        let region = self.memory.object(address)?.region;
        let is_usable = !matches!(region, Region::Nowhere | Region::Undecided(..));
        (is_usable && !self.objects.gone.contains(&call)).then_some(address)
    }

    /// Gives the argument at `position`, which points to a `class`, its object.
    pub(super) fn hand_over_object(
        &mut self,
        (call, position): (&Call, usize),
        class: RecordId,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let (shapes, argument) = (&self.program.shapes, call.arguments[position]);
        let maker = match case.objects[argument].pointer_at(0) {
            Some(Pointer::Result { call }) if (call as usize) < self.results.len() => call as usize,
            None | Some(Pointer::Null)
                if !shapes.parameter_roles(call.function)[position].is_nonnull() =>
            {
                return Ok(());
            }
            None if self.mode == Mode::Exploring => {
                let slot = PointerSlot { object: argument, offset: 0 };
                return stop(Stop::Need(Need::Target { slot, usage: Usage::Dereferenced }));
            }
            _ => return stop(Stop::Invalid),
        };
        if !shapes.accepts((call.function, position), case.calls[maker].function) {
            return stop(Stop::Invalid);
        }
        let address = self.object_as(maker, class, case, shadow)?;
        let callable = self.program.unit().callable(call.function);
        if callable.is_some_and(|it| it.passing[position] == Passing::Unique) {
            // Another argument might be read after it has been moved from.
            let pointer = Some(Pointer::Result { call: maker as u32 });
            if call
                .arguments
                .iter()
                .filter(|it| case.objects[**it].pointer_at(0) == pointer)
                .count()
                > 1
            {
                return stop(Stop::Invalid);
            }
            self.objects.gone.push(maker);
        }
        self.write_bytes(
            self.inputs[argument],
            &self.memory.pointer_size.image(address),
            case,
            shadow,
        )
    }

    /// The part of an object that is a `class`. Only its virtual table knows where a virtual base is.
    fn object_as(
        &mut self,
        call: usize,
        class: RecordId,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        let Some(address) = self.object_of(call) else { return stop(Stop::Invalid) };
        let own = self.program.shapes.class_made_by(case.calls[call].function);
        let Some(upcast) = own.and_then(|own| self.program.upcast(own, class)) else {
            return Ok(address);
        };
        self.start(upcast, &[address], shadow)?;
        match self.execute(case, &mut (), &mut ()) {
            Stop::Returned => Ok(self.get(transfer(0))),
            _ => stop(Stop::Invalid),
        }
    }

    /// What a test does after its last call has `ended`: it observes objects, and leaves their scope.
    pub(super) fn wind_up(
        &mut self,
        ended: Step,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        use Stop::{Aborted, CutOff, Exited, Quit, Threw};
        match ended.as_ref().map_err(|it| &**it) {
            Ok(()) | Err(Exited(_) | Quit(_) | Aborted | CutOff { .. } | Threw(_)) => {}
            Err(_) => return ended,
        }
        self.abandon_frames();
        let wound = self.call_observers(case, tracer, shadow).and_then(|()| {
            match self.objects.epilogue.keeps_objects {
                true => Ok(()),
                false => self.destroy_objects(case, tracer, shadow),
            }
        });
        match wound.map_err(|it| *it) {
            Ok(()) => ended,
            // Among several objects, the order of their ends is the test's choice.
            Err(Stop::Fault(_)) if ended.is_err() || self.objects.variables.len() > 1 => {
                stop(Stop::Invalid)
            }
            Err(Exited(_) | Quit(_) | Aborted | CutOff { .. } | Threw(_)) => stop(Stop::Invalid),
            Err(other) => stop(other),
        }
    }

    fn call_observers(
        &mut self,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        let unit = self.program.unit();
        for (call, observer) in self.objects.epilogue.observers.clone() {
            let Some(class) = unit.class_behind(unit.functions[observer].parameters[0].ty) else {
                return stop(Stop::Invalid);
            };
            let address = self.object_as(call as usize, class, case, shadow)?;
            let image = self.memory.pointer_size.image(address);
            let argument = self.memory.allocate_from(&image, 8, Region::Heap);
            let result = self.enter_thunk(observer, &[argument], shadow)?;
            self.finish_call(case, tracer, shadow)?;
            self.objects.observed.push(result);
        }
        Ok(())
    }

    fn destroy_objects(
        &mut self,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        for position in (0..self.results.len()).rev() {
            let Some(destroyer) = self.program.destroyer(case.calls[position].function) else {
                continue;
            };
            let address = self.pointer_at(self.results[position]);
            if address != 0 && !self.objects.gone.contains(&position) {
                self.start(destroyer, &[address], shadow)?;
                self.finish_call(case, tracer, shadow)?;
                if self.objects.is_variable(address) {
                    self.memory.release(address);
                }
            }
        }
        Ok(())
    }
}
