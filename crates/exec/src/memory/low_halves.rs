//! Addresses for a target whose pointers have 32 bits.
//!
//! Registers keep their 64-bit addresses, so every check works as it does elsewhere. But the low
//! half alone, which is all that memory and integers get, is now enough to tell the object: each
//! slot owns a span of the 32-bit space. A slot that is reused moves on to the next lane of its
//! span, which is how a stale pointer is caught after it has been in memory.

use super::Region;

/// Microcontrollers seldom have registers between these.
const FIRST: u64 = 0x7100_0000;
const END: u64 = 0xdf00_0000;

/// This takes the objects of a perturbed run across the sign bit.
const PERTURBED_GAP: u64 = 0x1234_5000;

/// An object starts less than this far into its lane.
pub(super) const MOST_SHIFT: u64 = 64;

/// A pointer so little before an object still belongs to it.
const SLACK: u64 = 8;

#[derive(Clone, Copy)]
struct Span {
    start: u64,
    lane_bytes: u64,
    lanes: u64,
}

impl Span {
    fn end(self) -> u64 {
        self.start + self.lane_bytes * self.lanes
    }
}

/// A span for each slot but the first, in ascending order.
#[derive(Clone, Default)]
pub(super) struct LowHalves {
    spans: Vec<Span>,
    next: u64,
}

impl LowHalves {
    /// Forgets all but the first `slots`.
    pub fn reset(&mut self, slots: usize, is_perturbed: bool) {
        self.spans.truncate(slots - 1);
        let gap = if is_perturbed { PERTURBED_GAP } else { 0 };
        self.next = self.spans.last().map_or(FIRST, |span| span.end()) + gap;
    }

    pub fn has_room(&self, size: u64) -> bool {
        self.next.max(FIRST) + 10 * size + (1 << 20) < END
    }

    /// Makes the span of a new slot.
    pub fn add(&mut self, capacity: u64, align: u32, region: Region) {
        let (room, align, lanes) = match region {
            Region::Stack | Region::Heap => {
                let lanes = if capacity <= 4096 { 16 } else { 2 };
                ((2 * capacity).max(2 * MOST_SHIFT), capacity.max(align.into()), lanes)
            }
            // Code may point far beyond an input that has yet to grow.
            Region::Input(_) => (capacity + (1 << 16), align.into(), 1),
            Region::Data(_) => (capacity + (1 << 10), align.into(), 1),
            _ => (capacity + 2 * MOST_SHIFT, align.into(), 1),
        };
        let align = align.max(16);
        let start = self.next.max(FIRST).next_multiple_of(align);
        let span = Span { start, lane_bytes: room.next_multiple_of(align), lanes };
        self.next = span.end();
        self.spans.push(span);
    }

    pub fn of(&self, slot: usize, generation: u64) -> u64 {
        let span = self.spans[slot - 1];
        span.start + generation % span.lanes * span.lane_bytes
    }

    /// The slot whose span holds `low`, and the start of the lane there.
    #[inline]
    pub fn find(&self, low: u64) -> Option<(usize, u64)> {
        let near = low + SLACK;
        let slot = self.spans.partition_point(|span| span.start <= near);
        let span = self.spans.get(slot.checked_sub(1)?).filter(|span| near < span.end())?;
        Some((slot, near - (near - span.start) % span.lane_bytes))
    }
}
