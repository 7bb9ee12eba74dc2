//! Calls, returns, `longjmp` and the stack.

use std::ops::Range;

use chaski_ir::{FuncId, Origin};
use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;

use super::access::BYTES_PER_FUEL;
use super::{Frame, Mode, State, Step, Stop, fault, stop};
use crate::code::{Site, transfer};
use crate::input::Usage;
use crate::library::cxx::{is_cxx_symbol, lacking};
use crate::memory::Region;
use crate::program::Callee;
use crate::trace::Shadow;

/// Where the outermost call returns to.
const OUTSIDE: Site = Site::MAX;

impl Mode {
    /// A test must fit a native stack of 8 MiB with the sanitizers' larger frames.
    fn max_depth(self) -> usize {
        if self == Self::WholeProgram { 500_000 } else { 5_000 }
    }

    /// How much memory one run may take.
    pub(super) fn max_bytes(self) -> u64 {
        if self == Self::WholeProgram { 1 << 32 } else { 1 << 24 }
    }
}

impl State<'_> {
    /// Makes `function` the next thing to run, called from outside with scalar arguments.
    pub fn start(&mut self, function: FuncId, arguments: &[u64], shadow: &mut dyn Shadow) -> Step {
        for (position, &argument) in (0..).zip(arguments) {
            self.set(transfer(position), argument);
            shadow.clear_register(transfer(position));
        }
        self.site = self.enter(function, OUTSIDE, 0, shadow)?;
        Ok(())
    }

    /// Performs the call at `site`, and gives the site to go on from.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        site: Site,
        address: u64,
        arguments: u32,
        variadic: u64,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<Site> {
        let program = self.program;
        let slot = self.memory.slot(address);
        let function = match slot.region {
            Region::Function(function) if slot.base == address => {
                match &program.callees[function] {
                    Callee::Code => function,
                    Callee::Primitive(primitive) => {
                        return self.primitive(*primitive, site, case, shadow);
                    }
                    Callee::Host(pure) => {
                        self.call_host(pure, arguments, shadow);
                        return Ok(site + 1);
                    }
                    Callee::Stub(_) | Callee::Missing
                        if self.environment.process.has_started
                            && program.hosted.contains_key(&function) =>
                    {
                        program.hosted[&function]
                    }
                    Callee::Stub(declaration) if self.mode != Mode::WholeProgram => {
                        self.prepare_stub(*declaration, case)?
                    }
                    Callee::Missing if is_cxx_symbol(&program.module.functions[function].name) => {
                        return stop(Stop::Unsupported(lacking(
                            &program.module.functions[function].name,
                        )));
                    }
                    Callee::Missing if self.mode != Mode::WholeProgram => {
                        self.answer_with_zeros(shadow);
                        return Ok(site + 1);
                    }
                    Callee::Stub(_) | Callee::Missing => {
                        let name = &program.module.functions[function].name;
                        return stop(Stop::Unsupported(format!(
                            "`{name}`, which has no definition or model"
                        )));
                    }
                }
            }
            Region::Callback(script) if slot.base == address => {
                self.prepare_callback(script, case)?
            }
            _ if address == 0 => return fault(FaultKind::NullDereference),
            _ => {
                self.decide(address, Usage::Dereferenced)?;
                return fault(FaultKind::InvalidCall);
            }
        };
        let routine = &program.code.routines[function];
        if arguments < routine.parameters {
            return fault(FaultKind::InvalidCall);
        }
        // A thunk cannot spell the variadic arguments of the test case.
        let from_thunk =
            routine.variadic && self.frames.len() == 1 && self.mode != Mode::WholeProgram;
        let variadic = if from_thunk { self.environment.variadic_arguments } else { variadic };
        self.enter(function, site + 1, variadic, shadow)
    }

    #[inline(always)]
    fn enter(
        &mut self,
        function: FuncId,
        return_site: Site,
        variadic: u64,
        shadow: &mut dyn Shadow,
    ) -> Step<Site> {
        if self.frames.len() >= self.mode.max_depth() {
            return fault(FaultKind::StackOverflow);
        }
        let routine = &self.program.code.routines[function];
        if self.activations[function] > 0 {
            let range = routine.registers.start as usize..routine.registers.end as usize;
            self.fuel -= (8 * range.len() as u64 / BYTES_PER_FUEL) as i64;
            self.saved_registers.extend_from_slice(&self.registers[range]);
            shadow.save_registers(routine.registers.clone());
        }
        self.activations[function] += 1;
        self.frames_made = self.frames_made.wrapping_add(1);
        self.frames.push(Frame {
            function,
            return_site,
            context: self.context,
            stack_mark: self.stack.len() as u32,
            serial: self.frames_made,
            variadic,
        });
        if !routine.in_library {
            self.context = 0;
        } else if self.context == 0 {
            self.context = return_site - 1;
        }
        Ok(routine.ops.start)
    }

    /// Returns from the current function, and gives the site to go on from.
    #[inline(always)]
    pub(super) fn leave(&mut self, shadow: &mut dyn Shadow) -> Step<Site> {
        let Some(frame) = self.frames.pop() else { return stop(Stop::Returned) };
        self.pop_stack(frame.stack_mark as usize);
        self.context = frame.context;
        self.activations[frame.function] -= 1;
        if self.activations[frame.function] > 0 {
            let registers = &self.program.code.routines[frame.function].registers;
            let kept = self.saved_registers.len() - registers.len();
            self.registers[registers.start as usize..registers.end as usize]
                .copy_from_slice(&self.saved_registers[kept..]);
            self.saved_registers.truncate(kept);
            shadow.restore_registers(registers.clone());
        }
        if frame.return_site == OUTSIDE { stop(Stop::Returned) } else { Ok(frame.return_site) }
    }

    /// The innermost call from the user's code into the library: its origin and its callee.
    pub(super) fn library_entry(&self) -> Option<(Origin, &str)> {
        let functions = &self.program.module.functions;
        let caller = self
            .frames
            .iter()
            .rposition(|frame| functions[frame.function].origin != Origin::Library)?;
        let callee = self.frames.get(caller + 1)?;
        Some((functions[self.frames[caller].function].origin, &functions[callee.function].name))
    }

    /// Whether the only variadic call in progress is the one that the test case makes.
    pub(super) fn only_entry_is_variadic(&self) -> bool {
        let is_variadic = |frame: &Frame| self.program.code.routines[frame.function].variadic;
        self.frames.get(1).is_some_and(is_variadic) && !self.frames[2..].iter().any(is_variadic)
    }

    /// What `setjmp` at `site` keeps in its buffer.
    pub(super) fn jump_point(&self, site: Site) -> [u32; 4] {
        let serial = self.frames.last().map_or(0, |frame| frame.serial);
        [self.frames.len() as u32, serial, site, self.stack.len() as u32]
    }

    /// Unwinds to a `setjmp`, and gives the site after it.
    pub(super) fn jump_back(&mut self, point: [u32; 4], shadow: &mut dyn Shadow) -> Step<Site> {
        let [depth, serial, site, stack_mark] = point;
        let frame = (depth as usize).checked_sub(1).and_then(|index| self.frames.get(index));
        let routines = &self.program.code.routines;
        if !frame.is_some_and(|frame| {
            frame.serial == serial && routines[frame.function].ops.contains(&site)
        }) {
            return fault(FaultKind::InvalidCall);
        }
        while self.frames.len() > depth as usize {
            self.leave(shadow)?;
        }
        self.pop_stack(stack_mark as usize);
        self.unwinding.attempts.retain(|attempt| *attempt < depth as usize);
        Ok(site + 1)
    }

    pub(super) fn push_stack(&mut self, size: u64, align: u32) -> Step<u64> {
        if !self.memory.has_room(size, self.mode.max_bytes()) {
            return fault(FaultKind::StackOverflow);
        }
        self.fuel -= 1 + (size / BYTES_PER_FUEL) as i64;
        let address = self.memory.allocate(size, align, Region::Stack);
        self.stack.push(address);
        Ok(address)
    }

    #[inline(always)]
    pub(super) fn pop_stack(&mut self, mark: usize) {
        while self.stack.len() > mark
            && let Some(address) = self.stack.pop()
        {
            self.memory.release(address);
        }
    }

    /// Gives the variable's place in the arena.
    pub(super) fn begin_lifetime(&mut self, address: u64) -> Range<usize> {
        if !self.is_variable(address) {
            return 0..0;
        }
        self.memory.set_alive(address, true);
        let extent = self.memory.extent(address);
        self.fuel -= (extent.len() as u64 / BYTES_PER_FUEL) as i64;
        self.memory.forget_object(address);
        extent
    }

    pub(super) fn end_lifetime(&mut self, address: u64) {
        if self.is_variable(address) {
            self.memory.set_alive(address, false);
        }
    }

    fn is_variable(&self, address: u64) -> bool {
        let slot = self.memory.slot(address);
        slot.region == Region::Stack && slot.base == address
    }
}
