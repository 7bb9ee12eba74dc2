//! Checked memory: bounds, lifetimes and, bit by bit, whether it has been initialised.
//!
//! An address names its object in its upper half, so pointers survive casts to integers, and no
//! offset leads from one object into another:
//!
//! ```text
//! | undecided: 1 | generation: 10 | slot: 21 | 2^31 + offset: 32 |
//! ```
//!
//! A slot's generation changes when it is reused, which is how stale pointers are caught. Slot 0
//! holds null and the fixed addresses of device registers. For a target with narrow pointers, the
//! lower half is as [`low_halves`] tells.

mod contents;
mod low_halves;

use std::ops::Range;

use chaski_ir::{DataId, FuncId};
use chaski_model::case::{ObjectId, ScriptId};
use chaski_model::types::PointerSize;
use low_halves::{LowHalves, MOST_SHIFT};

const SLOT_BITS: u32 = 21;
const GENERATIONS: u64 = 1 << 10;
const MIDDLE: u64 = 1 << 31;
const LOW_HALF: u64 = u32::MAX as u64;
const UNDECIDED: u64 = 1 << 63;
const PAGE_BYTES: usize = 256;
/// The least room that an object on the stack or the heap takes in the arena.
const SMALLEST_CLASS: usize = 16;

/// What a piece of memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Nowhere,
    Function(FuncId),
    Data(DataId),
    /// Static data that has no memory here.
    Unavailable(DataId),
    Stack,
    Heap,
    Input(ObjectId),
    /// Stands for an input pointer, at this offset of that object, that has no target yet.
    Undecided(ObjectId, u32),
    Callback(ScriptId),
    Stream(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub base: u64,
    /// The size, or 0 while the object is dead.
    readable: u32,
    writable: u32,
    /// Where its bytes are in the arena.
    pub start: usize,
    pub size: u32,
    pub is_alive: bool,
    pub region: Region,
}

/// The choices that C leaves open. What differs between two of these is not worth a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variation {
    #[default]
    Usual,
    /// Other junk in uninitialised memory, other addresses in the opposite order, other last
    /// bits from the maths library, and other magnitudes from `strcmp` and its kin.
    Perturbed,
}

#[derive(Clone)]
pub(crate) struct Memory {
    slots: Vec<Slot>,
    bytes: Vec<u8>,
    /// A set bit has not been initialised.
    undefined: Vec<u8>,
    /// Slots to reuse, by size class: those of the stack, then those of the heap.
    spare: [Vec<Vec<u32>>; 2],
    static_slots: usize,
    static_bytes: usize,
    is_dirty: Vec<bool>,
    dirty_pages: Vec<usize>,
    pub variation: Variation,
    pub pointer_size: PointerSize,
    /// Only for narrow pointers.
    low_halves: LowHalves,
}

fn slot_index(address: u64) -> usize {
    (address >> 32) as usize & ((1 << SLOT_BITS) - 1)
}

/// Whether two addresses are in, or near, the same object.
#[inline(always)]
pub(crate) fn same_object(a: u64, b: u64) -> bool {
    (a ^ b) >> 32 == 0
}

/// A quick test that passes all undecided pointers, and few others.
#[inline(always)]
pub(crate) fn may_be_undecided(address: u64) -> bool {
    address & UNDECIDED != 0
}

fn size_class(size: u64) -> usize {
    size.max(SMALLEST_CLASS as u64).next_power_of_two().trailing_zeros() as usize
}

impl Memory {
    pub fn new(pointer_size: PointerSize) -> Self {
        let region = Region::Nowhere;
        let nowhere =
            Slot { base: 0, readable: 0, writable: 0, start: 0, size: 0, is_alive: true, region };
        Self {
            slots: vec![nowhere],
            bytes: Vec::new(),
            undefined: Vec::new(),
            spare: Default::default(),
            static_slots: 1,
            static_bytes: 0,
            is_dirty: Vec::new(),
            dirty_pages: Vec::new(),
            variation: Variation::Usual,
            pointer_size,
            low_halves: LowHalves::default(),
        }
    }

    /// Makes all that exists now static: `reset` comes back to it.
    pub fn freeze(&mut self) {
        self.static_slots = self.slots.len();
        self.static_bytes = self.bytes.len();
        self.is_dirty = vec![false; self.static_bytes.div_ceil(PAGE_BYTES)];
    }

    /// Goes back to `frozen`, in time proportional to what has been written since.
    pub fn reset(&mut self, frozen: &Memory, variation: Variation) {
        for page in self.dirty_pages.drain(..) {
            let range = page * PAGE_BYTES..self.static_bytes.min((page + 1) * PAGE_BYTES);
            self.bytes[range.clone()].copy_from_slice(&frozen.bytes[range.clone()]);
            self.undefined[range].fill(0);
            self.is_dirty[page] = false;
        }
        self.slots.truncate(self.static_slots);
        self.bytes.truncate(self.static_bytes);
        self.undefined.truncate(self.static_bytes);
        self.spare.iter_mut().flatten().for_each(Vec::clear);
        self.variation = variation;
        self.low_halves.reset(self.static_slots, variation == Variation::Perturbed);
    }

    fn is_narrow(&self) -> bool {
        self.pointer_size == PointerSize::Narrow
    }

    /// The address that a pointer in memory, or an integer cast to one, stands for.
    #[inline]
    pub fn widen(&self, stored: u64) -> u64 {
        let Some((index, lane)) = self.low_halves.find(stored & LOW_HALF) else { return stored };
        let base = self.slots[index].base;
        let staleness = if (base & LOW_HALF).wrapping_sub(lane) < MOST_SHIFT {
            0
        } else {
            1 << (32 + SLOT_BITS)
        };
        (base & !LOW_HALF ^ staleness) | stored & LOW_HALF
    }

    pub fn junk(&self) -> u8 {
        match self.variation {
            Variation::Usual => 0xaa,
            Variation::Perturbed => 0x55,
        }
    }

    /// Whether `size` more bytes keep the memory taken by this run within `limit`.
    pub fn has_room(&self, size: u64, limit: u64) -> bool {
        let used = (self.bytes.len() - self.static_bytes) as u64;
        size < MIDDLE / 2
            && used + size <= limit
            && self.slots.len() + 1 < 1 << SLOT_BITS
            && (!self.is_narrow() || self.low_halves.has_room(size))
    }

    /// Gives the address of `size` uninitialised bytes.
    #[inline(always)]
    pub fn allocate(&mut self, size: u64, align: u32, region: Region) -> u64 {
        let address = self.reserve(size, align, region);
        self.forget_object(address);
        address
    }

    pub fn allocate_zeroed(&mut self, size: u64, align: u32, region: Region) -> u64 {
        let address = self.reserve(size, align, region);
        self.fill(self.extent(address), 0);
        address
    }

    pub fn allocate_from(&mut self, bytes: &[u8], align: u32, region: Region) -> u64 {
        let address = self.reserve(bytes.len() as u64, align, region);
        self.write_bytes(address, bytes);
        address
    }

    #[inline(always)]
    fn reserve(&mut self, size: u64, align: u32, region: Region) -> u64 {
        // The lanes of a slot are aligned only to its size.
        let must_be_new = self.is_narrow() && u64::from(align) > 1 << size_class(size);
        let spare = self.spare_slots(region, size).filter(|_| !must_be_new);
        let reused = spare.and_then(Vec::pop).map(|index| index as usize);
        let (index, start, generation) = match reused {
            Some(index) => {
                let old = &self.slots[index];
                (index, old.start, (old.base >> (32 + SLOT_BITS)) + 1)
            }
            None => {
                let start = self.bytes.len();
                let is_reusable = matches!(region, Region::Stack | Region::Heap);
                let capacity = if is_reusable { 1 << size_class(size) } else { size as usize };
                self.bytes.resize(start + capacity, 0);
                self.undefined.resize(start + capacity, 0);
                let index = self.slots.len();
                self.slots.push(self.slots[0]);
                if self.is_narrow() {
                    self.low_halves.add(capacity as u64, align, region);
                }
                let is_perturbed = self.variation == Variation::Perturbed;
                (index, start, if is_perturbed { !(index as u64) } else { 0 })
            }
        };
        let mut base =
            (generation % GENERATIONS) << (32 + SLOT_BITS) | (index as u64) << 32 | MIDDLE;
        if self.is_narrow() {
            base = base & !LOW_HALF | self.low_halves.of(index, generation);
            if self.variation == Variation::Perturbed && align <= 16 {
                // Even the lowest byte of an address must differ, or a test might check it.
                base += 16 + 32 * (index as u64 % 2);
            }
        } else if self.variation == Variation::Perturbed {
            // Small alignments stay, as they do under the sanitizers: code may read a word at a time.
            base += u64::from(align.max(16)) * (2 * (index as u64 % 512) + 4099);
        }
        if matches!(region, Region::Undecided(..)) {
            base |= UNDECIDED;
        }
        let size = size as u32;
        self.slots[index] =
            Slot { base, readable: size, writable: size, start, size, is_alive: true, region };
        base
    }

    #[inline(always)]
    fn spare_slots(&mut self, region: Region, size: u64) -> Option<&mut Vec<u32>> {
        let classes = match region {
            Region::Stack => &mut self.spare[0],
            Region::Heap => &mut self.spare[1],
            _ => return None,
        };
        let class = size_class(size);
        if classes.len() <= class {
            classes.resize(class + 1, Vec::new());
        }
        Some(&mut classes[class])
    }

    /// Ends the life of the object at `address` for good.
    #[inline(always)]
    pub fn release(&mut self, address: u64) {
        self.set_alive(address, false);
        let index = slot_index(address);
        let Slot { region, size, .. } = self.slots[index];
        if let Some(spare) = self.spare_slots(region, size.into()) {
            spare.push(index as u32);
        }
    }

    pub fn set_alive(&mut self, address: u64, is_alive: bool) {
        let slot = &mut self.slots[slot_index(address)];
        slot.is_alive = is_alive;
        slot.readable = if is_alive { slot.size } else { 0 };
        slot.writable = slot.readable;
    }

    pub fn protect(&mut self, address: u64) {
        self.slots[slot_index(address)].writable = 0;
    }

    /// The slot that an address names, even if the object that it meant is gone.
    pub fn slot(&self, address: u64) -> &Slot {
        self.slots.get(slot_index(address)).unwrap_or(&self.slots[0])
    }

    /// The living object that an address points into or near.
    pub fn object(&self, address: u64) -> Option<&Slot> {
        Some(self.slot(address)).filter(|slot| slot.is_alive && same_object(slot.base, address))
    }

    /// Where the whole object at `address` is in the arena.
    pub fn extent(&self, address: u64) -> Range<usize> {
        let slot = self.slot(address);
        slot.start..slot.start + slot.size as usize
    }

    /// Where `size` bytes at `address` are in the arena, if they may be read.
    #[inline(always)]
    pub fn readable(&self, address: u64, size: u64) -> Option<usize> {
        let slot = self.slots.get(slot_index(address))?;
        locate(slot, slot.readable, address, size)
    }

    #[inline(always)]
    pub fn writable(&self, address: u64, size: u64) -> Option<usize> {
        let slot = self.slots.get(slot_index(address))?;
        locate(slot, slot.writable, address, size)
    }
}

#[inline(always)]
fn locate(slot: &Slot, limit: u32, address: u64, size: u64) -> Option<usize> {
    let (offset, limit) = (address.wrapping_sub(slot.base), u64::from(limit));
    (offset <= limit && size <= limit - offset).then(|| slot.start + offset as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_restores_only_the_pages_that_were_written() {
        let mut frozen = Memory::new(PointerSize::Wide);
        let table = frozen.allocate_zeroed(4 << 20, 4, Region::Data(DataId::new(0)));
        frozen.freeze();
        let mut memory = frozen.clone();
        let across_pages = table + 1000 * PAGE_BYTES as u64 - 2;
        let at = memory.writable(across_pages, 4).unwrap();
        memory.store(at, 4, 0xdead_beef, 0);
        assert_eq!(memory.dirty_pages, [999, 1000]);
        memory.reset(&frozen, Variation::Usual);
        assert_eq!(memory.load(at, 4), (0, 0));
        assert!(memory.dirty_pages.is_empty());
    }

    #[test]
    fn a_stale_address_does_not_reach_the_next_object_in_its_slot() {
        let mut memory = Memory::new(PointerSize::Wide);
        let old = memory.allocate(8, 8, Region::Heap);
        memory.release(old);
        let new = memory.allocate(8, 8, Region::Heap);
        assert_eq!(slot_index(old), slot_index(new));
        assert_eq!(memory.readable(old, 1), None);
        assert!(memory.readable(new, 8).is_some());
        assert_eq!(memory.readable(new + 1, 8), None);
        assert_eq!(memory.readable(new - 1, 1), None);
    }

    #[test]
    fn a_narrow_pointer_finds_its_object_again_unless_that_is_gone() {
        let mut memory = Memory::new(PointerSize::Narrow);
        let old = memory.allocate(16, 8, Region::Heap);
        let other = memory.allocate(100, 64, Region::Stack);
        for address in [0, 0xe000_ed04, old, old - 1, old + 16, other, other + 100] {
            assert_eq!(memory.widen(address & LOW_HALF), address);
        }
        memory.release(old);
        let new = memory.allocate(16, 8, Region::Heap);
        assert_eq!(memory.widen(new & LOW_HALF), new);
        assert_eq!(memory.readable(memory.widen(old & LOW_HALF), 1), None);
    }
}
