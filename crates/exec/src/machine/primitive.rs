//! The few functions on which the C models of the library stand.

use chaski_model::case::{Form, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::{float_to_f64, mask};
use chaski_model::types::PointerSize;

use super::access::BYTES_PER_FUEL;
use super::files::Service;
use super::{Mode, State, Step, Stop, fault, stop};
use crate::code::{self, Site, transfer};
use crate::input::{Need, Usage};
use crate::library::{self, Pure};
use crate::memory::{Region, Variation, same_object};
use crate::trace::{Shadow, View};

/// The sanitizers' allocator refuses this much on any machine.
fn never_allocated(pointers: PointerSize) -> u64 {
    if pointers == PointerSize::Narrow { (3 << 30) + 1 } else { 1 << 40 }
}

/// No function of the host takes more.
const MAX_HOST_ARGUMENTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Allocate,
    Release,
    AllocationSize,
    Exit,
    Quit,
    IsPerturbed,
    Abort,
    Reject,
    Fault(FaultKind),
    Unsupported,
    Answer,
    Stream,
    StreamGet,
    StreamPut,
    StreamSize,
    StreamClose,
    FormatFloat { bits: u8 },
    ParseFloat { bits: u8 },
    SetJump,
    LongJump,
    Attempt,
    HasThrown,
    Raise,
    Caught,
    PlaceVariable,
    Destroyed,
    Process(Service),
}

impl Primitive {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "__chaski_allocate" => Self::Allocate,
            "__chaski_release" => Self::Release,
            "__chaski_allocation_size" => Self::AllocationSize,
            "__chaski_exit" => Self::Exit,
            "__chaski_quit" => Self::Quit,
            "__chaski_is_perturbed" => Self::IsPerturbed,
            "__chaski_abort" => Self::Abort,
            "__chaski_reject" => Self::Reject,
            "__chaski_assertion_failed" => Self::Fault(FaultKind::AssertionFailure),
            "__chaski_overlap" => Self::Fault(FaultKind::OverlappingCopy),
            "__chaski_unsupported" => Self::Unsupported,
            "__chaski_answer" => Self::Answer,
            "__chaski_attempt" => Self::Attempt,
            "__chaski_has_thrown" => Self::HasThrown,
            "__chaski_raise" => Self::Raise,
            "__chaski_caught" => Self::Caught,
            "__chaski_place_variable" => Self::PlaceVariable,
            "__chaski_destroyed" => Self::Destroyed,
            "__chaski_stream" => Self::Stream,
            "__chaski_stream_get" => Self::StreamGet,
            "__chaski_stream_put" => Self::StreamPut,
            "__chaski_stream_size" => Self::StreamSize,
            "__chaski_stream_close" => Self::StreamClose,
            "__chaski_format_double" => Self::FormatFloat { bits: 64 },
            "__chaski_format_long_double" => Self::FormatFloat { bits: 80 },
            "__chaski_parse_float" => Self::ParseFloat { bits: 32 },
            "__chaski_parse_double" => Self::ParseFloat { bits: 64 },
            "__chaski_parse_long_double" => Self::ParseFloat { bits: 80 },
            "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => Self::SetJump,
            "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => Self::LongJump,
            _ => Self::Process(Service::named(name)?),
        })
    }
}

impl State<'_> {
    /// Runs the primitive called at `site`, and gives the site to go on from.
    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        site: Site,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<Site> {
        let [a, b, c] = [0, 1, 2].map(|position| self.argument(position));
        if matches!(primitive, Primitive::FormatFloat { .. } | Primitive::ParseFloat { .. }) {
            shadow.concretised(4);
        }
        shadow.clear_register(transfer(0));
        let mut next = site + 1;
        let result: u128 = match primitive {
            Primitive::Allocate => self.allocate(a, b, c as u32 != 0, case, shadow)?.into(),
            Primitive::Release if a == 0 => 0,
            Primitive::Release => {
                self.allocation_size(a, case)?;
                self.memory.release(a);
                0
            }
            Primitive::AllocationSize => self.allocation_size(a, case)?.into(),
            Primitive::Exit => return stop(Stop::Exited(a as i32)),
            Primitive::Quit => return stop(Stop::Quit(a as i32)),
            Primitive::IsPerturbed => (self.memory.variation == Variation::Perturbed).into(),
            Primitive::Abort => return stop(Stop::Aborted),
            Primitive::Reject => return stop(Stop::Rejected),
            Primitive::Fault(kind) => return fault(kind),
            Primitive::Unsupported => {
                let what = String::from_utf8_lossy(self.read_text(a, case)?);
                return stop(Stop::Unsupported(what.into_owned()));
            }
            Primitive::Answer => self.answer(a, b, case, shadow).map(|()| 0)?,
            Primitive::Stream => self.stream_number(a)?.into(),
            Primitive::StreamGet => self.stream_get(a as u32, b, case, shadow)?.into(),
            Primitive::StreamPut => {
                self.stream_put(a as u32, b, c, self.argument(3), case).map(|()| 0)?
            }
            Primitive::Process(service) => self.serve(service, [a, b], case, shadow)?.into(),
            Primitive::StreamSize => self.stream_size(a as u32).into(),
            Primitive::StreamClose => self.stream_close(a).map(|()| 0)?,
            Primitive::FormatFloat { bits } => {
                let value = code::read(&self.registers, transfer(3), bits);
                let text = library::format_float(self.read_text(c, case)?, value, bits);
                if let Some(room) = b.checked_sub(1) {
                    let kept = &text[..text.len().min(room as usize)];
                    self.write_bytes(a, &[kept, &[0]].concat(), case, shadow)?;
                }
                text.len() as u128
            }
            Primitive::ParseFloat { bits } => {
                let (value, out_of_range) =
                    library::parse_float(self.read_bytes(a, b, case)?, bits);
                self.write_bytes(c, &u32::from(out_of_range).to_le_bytes(), case, shadow)?;
                value
            }
            Primitive::Attempt => {
                self.attempt();
                a.into()
            }
            Primitive::HasThrown => self.has_thrown().into(),
            Primitive::Raise => return self.raise(shadow),
            Primitive::Caught => {
                self.note_caught(a as i32, b, case);
                0
            }
            Primitive::PlaceVariable => self.place_variable(a, b, shadow)?.into(),
            Primitive::Destroyed => {
                self.note_destroyed(a, case);
                0
            }
            Primitive::SetJump => {
                let point = self.jump_point(site).map(u32::to_le_bytes);
                self.write_bytes(a, point.as_flattened(), case, shadow).map(|()| 0)?
            }
            Primitive::LongJump => {
                let (words, _) = self.read_bytes(a, 16, case)?.as_chunks();
                let point = std::array::from_fn(|index| u32::from_le_bytes(words[index]));
                next = self.jump_back(point, shadow)?;
                (b as u32).max(1).into()
            }
        };
        code::write(&mut self.registers, transfer(0), 128, result);
        Ok(next)
    }

    pub(super) fn call_host(&mut self, pure: &Pure, arguments: u32, shadow: &mut dyn Shadow) {
        // A narrow argument leaves stale bits in the second register of its pair, which are ignored.
        let values: [u128; MAX_HOST_ARGUMENTS] = std::array::from_fn(|position| {
            code::read(&self.registers, transfer(position as u32), 128)
        });
        let bits = pure.result_bits;
        let mut result = (pure.call)(&values) & mask(bits);
        if !pure.exact && self.memory.variation == Variation::Perturbed {
            let value = float_to_f64(result, bits);
            // Libraries agree where the exact result is a whole number or not finite.
            if value.is_normal() && value.fract() != 0.0 {
                result ^= 1;
            }
        }
        self.fuel -= 4;
        shadow.concretised(arguments);
        shadow.clear_register(transfer(0));
        code::write(&mut self.registers, transfer(0), 128, result);
    }

    fn allocate(
        &mut self,
        size: u64,
        align: u64,
        zeroed: bool,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<u64> {
        let is_fallible = self.mode != Mode::WholeProgram
            && self.library_entry().is_some_and(|(from, to)| self.program.is_fallible(from, to));
        let ordinal = self.environment.allocations;
        self.environment.allocations += u32::from(is_fallible);
        if is_fallible && case.failing_allocations.binary_search(&ordinal).is_ok() {
            shadow.allocated(View(self), ordinal, 1, true);
            return Ok(0);
        }
        if !self.memory.has_room(size, self.mode.max_bytes()) {
            // Between the two limits, the result would depend on the machine that runs the test.
            let is_hopeless = size >= never_allocated(self.memory.pointer_size)
                || self.mode == Mode::WholeProgram;
            return if is_hopeless { Ok(0) } else { stop(Stop::Invalid) };
        }
        self.fuel -= (size / BYTES_PER_FUEL) as i64;
        let align = align.clamp(16, 1 << 16) as u32;
        let address = if zeroed {
            self.memory.allocate_zeroed(size, align, Region::Heap)
        } else {
            self.memory.allocate(size, align, Region::Heap)
        };
        shadow.clear_memory(self.memory.extent(address));
        if is_fallible {
            shadow.allocated(View(self), ordinal, address, false);
        }
        Ok(address)
    }

    /// The size of the allocation that starts at `address`, which the code means to free.
    fn allocation_size(&self, address: u64, case: &TestCase) -> Step<u64> {
        self.decide(address, Usage::Compared)?;
        let slot = self.memory.slot(address);
        match slot.region {
            Region::Heap if !same_object(slot.base, address) => fault(FaultKind::DoubleFree),
            Region::Heap | Region::Input(_) if !slot.is_alive => fault(FaultKind::DoubleFree),
            // The code wants to own an object, which the test should have made with `new`.
            _ if self.objects.is_variable(slot.base) => stop(Stop::Invalid),
            _ if slot.base != address => fault(FaultKind::InvalidFree),
            Region::Heap => Ok(slot.size.into()),
            // A test takes its buffers from `calloc`, which `delete` must not be given.
            Region::Input(_) if self.is_in_delete() => stop(Stop::Invalid),
            Region::Input(object) => match &case.objects[object] {
                input if input.on_heap => Ok(slot.size.into()),
                input if input.form == Form::Value => fault(FaultKind::InvalidFree),
                _ => stop(Stop::Need(Need::Heap(object))),
            },
            _ => fault(FaultKind::InvalidFree),
        }
    }
}
