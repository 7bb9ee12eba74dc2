//! The bytes of the arena, and which of their bits are initialised.

use std::ops::Range;

use super::{Memory, PAGE_BYTES, Region, SMALLEST_CLASS, Slot};

impl Memory {
    /// The value of up to 8 bytes, and the mask of its uninitialised bits.
    #[inline(always)]
    pub fn load(&self, at: usize, size: usize) -> (u64, u64) {
        (word(&self.bytes, at, size), word(&self.undefined, at, size))
    }

    #[inline(always)]
    pub fn store(&mut self, at: usize, size: usize, value: u64, undefined: u64) {
        if at < self.static_bytes {
            self.touch(at / PAGE_BYTES);
            self.touch((at + size - 1) / PAGE_BYTES);
        }
        set_word(&mut self.bytes, at, size, value);
        set_word(&mut self.undefined, at, size, undefined);
    }

    /// As `load`, for up to 16 bytes.
    pub fn load_wide(&self, at: usize, size: usize) -> (u128, u128) {
        let (low, low_undefined) = self.load(at, size.min(8));
        let (high, high_undefined) = if size > 8 { self.load(at + 8, size - 8) } else { (0, 0) };
        let join = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
        (join(low, high), join(low_undefined, high_undefined))
    }

    pub fn store_wide(&mut self, at: usize, size: usize, value: u128, undefined: u128) {
        self.store(at, size.min(8), value as u64, undefined as u64);
        if size > 8 {
            self.store(at + 8, size - 8, (value >> 64) as u64, (undefined >> 64) as u64);
        }
    }

    #[inline(always)]
    fn touch(&mut self, page: usize) {
        if !self.is_dirty[page] {
            self.is_dirty[page] = true;
            self.dirty_pages.push(page);
        }
    }

    fn touch_all(&mut self, range: &Range<usize>) {
        if range.start < self.static_bytes {
            (range.start / PAGE_BYTES..range.end.div_ceil(PAGE_BYTES))
                .for_each(|page| self.touch(page));
        }
    }

    pub fn copy(&mut self, to: usize, from: usize, size: usize) {
        self.touch_all(&(to..to + size));
        self.bytes.copy_within(from..from + size, to);
        self.undefined.copy_within(from..from + size, to);
    }

    pub fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.touch_all(&range);
        self.bytes[range.clone()].fill(byte);
        self.undefined[range].fill(0);
    }

    /// Makes the whole object at `address` uninitialised.
    #[inline(always)]
    pub fn forget_object(&mut self, address: u64) {
        let &Slot { start, size, region, .. } = self.slot(address);
        if size as usize <= SMALLEST_CLASS && matches!(region, Region::Stack | Region::Heap) {
            // A constant length takes one move, and no call.
            self.forget(start..start + SMALLEST_CLASS);
        } else {
            self.forget(start..start + size as usize);
        }
    }

    /// Makes memory uninitialised.
    #[inline(always)]
    pub fn forget(&mut self, range: Range<usize>) {
        let junk = self.junk();
        self.bytes[range.clone()].fill(junk);
        self.undefined[range].fill(0xff);
    }

    /// Writes `bytes` if all of them fit, and tells where they went.
    pub fn write_bytes(&mut self, address: u64, bytes: &[u8]) -> Option<Range<usize>> {
        let at = self.writable(address, bytes.len() as u64)?;
        let range = at..at + bytes.len();
        self.touch_all(&range);
        self.bytes[range.clone()].copy_from_slice(bytes);
        self.undefined[range.clone()].fill(0);
        Some(range)
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    pub fn undefined(&self, range: Range<usize>) -> &[u8] {
        &self.undefined[range]
    }

    /// All that this run can have written, to tell whether two moments are the same.
    pub fn written(&self) -> Vec<u8> {
        let pages = self.dirty_pages.iter().map(|page| {
            &self.bytes[page * PAGE_BYTES..self.static_bytes.min((page + 1) * PAGE_BYTES)]
        });
        pages.chain([&self.bytes[self.static_bytes..]]).collect::<Vec<_>>().concat()
    }
}

#[inline(always)]
fn word(bytes: &[u8], at: usize, size: usize) -> u64 {
    #[inline(always)]
    fn of<const SIZE: usize>(bytes: &[u8], at: usize) -> u64 {
        let mut word = [0; 8];
        word[..SIZE].copy_from_slice(&bytes[at..at + SIZE]);
        u64::from_le_bytes(word)
    }
    match size {
        4 => of::<4>(bytes, at),
        8 => of::<8>(bytes, at),
        1 => of::<1>(bytes, at),
        2 => of::<2>(bytes, at),
        _ => bytes[at..at + size].iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

#[inline(always)]
fn set_word(bytes: &mut [u8], at: usize, size: usize, value: u64) {
    let value = value.to_le_bytes();
    // Copies of a constant length compile to one move.
    match size {
        4 => bytes[at..at + 4].copy_from_slice(&value[..4]),
        8 => bytes[at..at + 8].copy_from_slice(&value),
        1 => bytes[at] = value[0],
        2 => bytes[at..at + 2].copy_from_slice(&value[..2]),
        _ => bytes[at..at + size].copy_from_slice(&value[..size]),
    }
}
