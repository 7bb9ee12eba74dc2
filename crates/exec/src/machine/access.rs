//! The less common memory operations, and what an access that misses its object means.

use chaski_model::case::{Form, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::mask;

use super::{Mode, State, Step, Stop, fault, stop};
use crate::code::{self, Access, Register};
use crate::input::{Need, PointerSlot, Usage};
use crate::memory::{Region, same_object};
use crate::trace::{Shadow, View};

/// Addresses below this are a null pointer plus an offset; no device register is there.
const NULL_PAGE_END: u64 = 0x10000;

/// Bulk work costs one unit of fuel for this many bytes.
pub(super) const BYTES_PER_FUEL: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
}

impl State<'_> {
    /// Where `size` bytes at `address` are in the arena.
    pub(super) fn locate(
        &self,
        address: u64,
        size: u64,
        direction: Direction,
        case: &TestCase,
    ) -> Step<usize> {
        let found = match direction {
            Direction::Read => self.memory.readable(address, size),
            Direction::Write => self.memory.writable(address, size),
        };
        match found {
            Some(at) if address != 0 => Ok(at),
            _ => stop(self.explain_miss(address, size, direction, case)),
        }
    }

    #[cold]
    fn explain_miss(&self, address: u64, size: u64, direction: Direction, case: &TestCase) -> Stop {
        let slot = self.memory.slot(address);
        let is_current = same_object(slot.base, address);
        let offset = address.wrapping_sub(slot.base);
        Stop::Fault(match slot.region {
            _ if address < NULL_PAGE_END => FaultKind::NullDereference,
            // An invented integer was used as a pointer.
            Region::Nowhere | Region::Function(_) if self.mode != Mode::WholeProgram => {
                return Stop::Invalid;
            }
            Region::Stack if !is_current || !slot.is_alive => FaultKind::UseAfterScope,
            Region::Heap | Region::Input(_) if !slot.is_alive => FaultKind::UseAfterFree,
            Region::Heap if !is_current => FaultKind::UseAfterFree,
            _ if !is_current => FaultKind::OutOfBounds,
            Region::Undecided(object, offset) => {
                let slot = PointerSlot { object, offset };
                return Stop::Need(Need::Target { slot, usage: Usage::Dereferenced });
            }
            Region::Input(object) => match (case.objects[object].form, direction) {
                (Form::Growing, _) if address < slot.base => {
                    return Stop::Need(Need::RoomBefore { object, bytes: slot.base - address });
                }
                (Form::Growing, _) | (Form::Text, Direction::Write) => {
                    return Stop::Need(Need::Room { object, bytes: offset.saturating_add(size) });
                }
                _ => {
                    self.overrun_input.set(Some(object));
                    FaultKind::OutOfBounds
                }
            },
            Region::Unavailable(data) => {
                return Stop::Unsupported(self.program.why_unavailable(data));
            }
            Region::Stream(_) => return Stop::Unsupported("the inside of a FILE".to_owned()),
            Region::Data(_) if self.memory.readable(address, size).is_some() => {
                FaultKind::WriteToConstant
            }
            _ => FaultKind::OutOfBounds,
        })
    }

    fn locate_aligned(&self, access: Access, direction: Direction, case: &TestCase) -> Step<usize> {
        let address = self.get(access.address);
        let at = self.locate(address, access.bytes() as u64, direction, case)?;
        if address & u64::from(access.align_mask) != 0 {
            return fault(FaultKind::MisalignedAccess);
        }
        Ok(at)
    }

    /// The fixed address of a device register, if this access is to one.
    fn register_address(&self, access: Access) -> Option<u64> {
        let address = self.get(access.address);
        let is_fixed = (NULL_PAGE_END..1 << 32).contains(&address);
        (access.volatile && is_fixed && access.bits <= 64 && self.mode != Mode::WholeProgram)
            .then_some(address)
    }

    /// A plain load that is not simply inside its object.
    #[cold]
    pub(super) fn odd_load(
        &mut self,
        access: Access,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        match self.register_address(access) {
            Some(address) => {
                let answer = self.read_register(address, access.bytes() as u8, case)?;
                let value = answer.map_or(0, |at| self.memory.load(at, access.bytes()).0);
                self.set(access.value, value);
                if let Some(at) = answer {
                    shadow.loaded(View(self), access.value, at, access.bits);
                }
                Ok(())
            }
            None => self.locate_aligned(access, Direction::Read, case).map(drop),
        }
    }

    #[cold]
    pub(super) fn odd_store(&mut self, access: Access, case: &TestCase) -> Step {
        match self.register_address(access) {
            Some(address) => {
                self.write_register(address, access.bytes() as u8, self.get(access.value), case)
            }
            None => self.locate_aligned(access, Direction::Write, case).map(drop),
        }
    }

    /// The place of an access in the arena, if it is aligned and inside its object.
    #[inline(always)]
    pub(super) fn plain_place(&self, access: Access, direction: Direction) -> Option<usize> {
        let (address, size) = (self.get(access.address), access.bytes() as u64);
        let at = match direction {
            Direction::Read => self.memory.readable(address, size),
            Direction::Write => self.memory.writable(address, size),
        };
        at.filter(|_| address & u64::from(access.align_mask) == 0)
    }

    pub(super) fn load_partial(
        &mut self,
        access: Access,
        needed: Register,
        undefined: Register,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let bits = access.bits;
        if self.register_address(access).is_some() {
            self.set(undefined, 0);
            self.set(undefined + 1, 1);
            return self.odd_load(access, case, shadow);
        }
        let at = self.locate_aligned(access, Direction::Read, case)?;
        let (value, undefined_bits) = self.memory.load_wide(at, access.bytes());
        if undefined_bits & code::read(&self.registers, needed, 128) & mask(bits) != 0 {
            return fault(FaultKind::UninitialisedRead);
        }
        self.set(undefined + 1, (undefined_bits & mask(bits) == 0).into());
        code::write(&mut self.registers, undefined, bits, undefined_bits & mask(bits));
        code::write(&mut self.registers, access.value, bits, value & mask(bits));
        Ok(())
    }

    pub(super) fn store_partial(
        &mut self,
        access: Access,
        undefined: Register,
        carried: Register,
        case: &TestCase,
    ) -> Step {
        if self.register_address(access).is_some() {
            return self.odd_store(access, case);
        }
        let at = self.locate_aligned(access, Direction::Write, case)?;
        let read = |register| code::read(&self.registers, register, access.bits);
        self.memory.store_wide(
            at,
            access.bytes(),
            read(access.value),
            read(undefined) & read(carried),
        );
        Ok(())
    }

    pub(super) fn copy(
        &mut self,
        to: u64,
        from: u64,
        size: u64,
        may_overlap: bool,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        if size == 0 {
            return self.require_pointer(to, case).and(self.require_pointer(from, case));
        }
        let source = self.locate(from, size, Direction::Read, case)?;
        let target = self.locate(to, size, Direction::Write, case)?;
        if !may_overlap && to != from && to.abs_diff(from) < size {
            return fault(FaultKind::OverlappingCopy);
        }
        self.fuel -= (size / BYTES_PER_FUEL) as i64;
        shadow.copy_memory(View(self), target, source, size as usize);
        self.memory.copy(target, source, size as usize);
        Ok(())
    }

    pub(super) fn fill(&mut self, to: u64, byte: u8, size: u64, case: &TestCase) -> Step {
        if size == 0 {
            return self.require_pointer(to, case);
        }
        let at = self.locate(to, size, Direction::Write, case)?;
        self.fuel -= (size / BYTES_PER_FUEL) as i64;
        self.memory.fill(at..at + size as usize, byte);
        Ok(())
    }

    /// The C library takes no null pointer, even for no bytes.
    fn require_pointer(&self, address: u64, case: &TestCase) -> Step {
        let is_undecided = matches!(self.memory.slot(address).region, Region::Undecided(..));
        if address == 0 || is_undecided {
            self.locate(address, 1, Direction::Read, case)?;
        }
        Ok(())
    }

    /// Initialised bytes of the program's memory, for a primitive.
    pub(super) fn read_bytes(&self, address: u64, size: u64, case: &TestCase) -> Step<&[u8]> {
        if size == 0 {
            return Ok(&[]);
        }
        let at = self.locate(address, size, Direction::Read, case)?;
        let range = at..at + size as usize;
        if self.memory.undefined(range.clone()).iter().any(|mask| *mask != 0) {
            return fault(FaultKind::UninitialisedRead);
        }
        Ok(self.memory.bytes(range))
    }

    pub(super) fn read_text(&self, address: u64, case: &TestCase) -> Step<&[u8]> {
        let mut length = 0;
        while self.read_bytes(address + length, 1, case)? != [0] {
            length += 1;
        }
        self.read_bytes(address, length, case)
    }

    pub(super) fn write_bytes(
        &mut self,
        address: u64,
        bytes: &[u8],
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        self.locate(address, bytes.len() as u64, Direction::Write, case)?;
        if let Some(range) = self.memory.write_bytes(address, bytes) {
            shadow.clear_memory(range);
        }
        Ok(())
    }
}
