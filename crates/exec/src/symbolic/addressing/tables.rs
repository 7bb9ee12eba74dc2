//! A load at a symbolic index becomes a choice among the values that the index can select, with
//! equal neighbours joined, so a large table that is mostly zeros stays small. A store updates
//! every cell that it may hit if they are few, and is otherwise kept in a short log.

use std::ops::Range;

use chaski_model::scalar::Operator;
use chaski_solve::Term;

use super::{Aim, Symbolic};
use crate::code::Access;
use crate::machine::State;
use crate::memory::Slot;

/// The most alternatives in one load; beyond that it looks only at the entries near its index.
const MAX_ALTERNATIVES: usize = 260;

const NEAR_ENTRIES: u64 = 64;

/// How many alternatives one site may spend in a run. A table-driven checksum soon runs out.
const ALTERNATIVES_PER_SITE: usize = 2048;

/// How many bytes of tables one run may scan.
const SCAN_BYTES_PER_RUN: u64 = 64 << 20;

const MAX_UPDATED_CELLS: u64 = 32;

const MAX_LOGGED_WRITES: usize = 8;

#[derive(Clone)]
pub(super) struct LoggedWrite {
    object: Range<usize>,
    at: usize,
    bytes: usize,
    offset: Term,
    value: Term,
}

/// The offsets that a symbolic access may have: `first`, `first + stride`, and so on up to `last`.
#[derive(Clone, Copy)]
struct Positions {
    first: u64,
    last: u64,
    stride: u64,
}

impl Symbolic<'_> {
    pub(in crate::symbolic) fn load(&mut self, state: &State, access: Access) {
        let (address, bytes) = (state.get(access.address), access.bytes());
        let symbolic = self.check_bounds(state, access.address, bytes as u64, None);
        self.registers[access.value as usize] = None;
        let Some(at) = state.memory.readable(address, bytes as u64) else { return };
        let is_logged = self.addressing.writes.iter().any(|write| write.object.contains(&at));
        if symbolic.is_none() && !is_logged && self.cells.is_concrete(at..at + bytes) {
            return;
        }
        let slot = *state.memory.slot(address);
        if self
            .addressing
            .writes
            .iter()
            .any(|write| write.object.contains(&at) && write.bytes != bytes)
        {
            self.settle_writes(&(at..at + bytes));
        }
        let here = address - slot.base;
        let offset =
            symbolic.map_or_else(|| self.terms.constant(here.into(), 64), |(_, offset)| offset);
        let picked = symbolic.and_then(|_| self.look_up(state, &slot, offset, here, bytes));
        self.path.is_exact &= picked.is_some() == symbolic.is_some();
        picked.into_iter().for_each(|value| self.log_element(value, &slot, offset, bytes));
        let mut value = picked.unwrap_or_else(|| self.read_cells(state, at, bytes));
        for write in
            self.addressing.writes.clone().iter().filter(|write| write.object.contains(&at))
        {
            let is_hit = self.terms.apply(Operator::Equal, 1, write.offset, offset);
            value = self.terms.ite(is_hit, write.value, value);
        }
        if picked.is_some()
            && access.bits == state.memory.pointer_size.bits()
            && state.memory.object(state.pointer_at(address)).is_some_and(|target| target.base != 0)
        {
            self.addressing.picked.insert(value);
        }
        let value = self.resize(value, access.bits);
        self.assign(access.value, value);
    }

    fn positions(&self, slot: &Slot, offset: Term, here: u64, bytes: usize) -> Positions {
        let (low, high) = self.terms.bounds(offset);
        // An aligned access that is wider than a byte moves by its own size at least.
        let natural = if bytes.is_power_of_two() && here.is_multiple_of(bytes as u64) {
            bytes as u64
        } else {
            1
        };
        let stride = natural.max(1 << self.terms.known_low_bits(offset).0.min(30));
        let low = (low as u64).min(here);
        let high = (high as u64).clamp(here, u64::from(slot.size) - bytes as u64);
        Positions {
            first: here - (here - low) / stride * stride,
            last: here + (high - here) / stride * stride,
            stride,
        }
    }

    fn look_up(
        &mut self,
        state: &State,
        slot: &Slot,
        offset: Term,
        here: u64,
        bytes: usize,
    ) -> Option<Term> {
        if self
            .addressing
            .alternatives_spent
            .get(&self.site)
            .is_some_and(|spent| *spent > ALTERNATIVES_PER_SITE)
        {
            return None;
        }
        let all = self.positions(slot, offset, here, bytes);
        let mut runs = match self.runs(state, slot, all, bytes) {
            Some(runs) => runs,
            None => {
                let reach = NEAR_ENTRIES * all.stride;
                let near = Positions {
                    first: all.first.max(
                        here.saturating_sub(reach) + (here % all.stride) * u64::from(here < reach),
                    ),
                    last: all.last.min(here + reach),
                    ..all
                };
                let distance = self.with_constant(Operator::Sub, offset, near.first.into());
                let is_near = self.with_constant(
                    Operator::UnsignedLessOrEqual,
                    distance,
                    (near.last - near.first).into(),
                );
                self.decide(is_near, true, Some(Aim::Elsewhere));
                self.runs(state, slot, near, bytes)?
            }
        };
        *self.addressing.alternatives_spent.entry(self.site).or_default() += runs.len();
        if self.addressing.bound(slot).is_some() {
            runs.push((0, self.terms.constant(0, 8 * bytes as u8)));
        }
        let (_, mut value) = runs.pop()?;
        for &(last, entry) in runs.iter().rev() {
            let is_in_run = self.with_constant(Operator::UnsignedLessOrEqual, offset, last.into());
            value = self.terms.ite(is_in_run, entry, value);
        }
        Some(value)
    }

    /// The runs of equal entries, each with its last offset, unless there are too many.
    fn runs(
        &mut self,
        state: &State,
        slot: &Slot,
        positions: Positions,
        bytes: usize,
    ) -> Option<Vec<(u64, Term)>> {
        const BLOCK: u64 = 1024;
        let Positions { first, last, stride } = positions;
        self.addressing.bytes_scanned += last - first;
        if self.addressing.bytes_scanned > SCAN_BYTES_PER_RUN
            && last - first > 2 * NEAR_ENTRIES * stride
        {
            return None;
        }
        let mut runs: Vec<(u64, Term)> = Vec::new();
        let mut position = first;
        while position <= last {
            let entry = self.read_cells(state, slot.start + position as usize, bytes);
            // A block that equals itself shifted by one entry holds one value throughout.
            while position + (BLOCK + 1) * stride <= last {
                let block = slot.start + position as usize
                    ..slot.start + (position + (BLOCK + 1) * stride) as usize;
                let content = state.memory.bytes(block.clone());
                if content[stride as usize..] != content[..content.len() - stride as usize]
                    || !self.cells.is_concrete(block)
                {
                    break;
                }
                position += BLOCK * stride;
            }
            match runs.last_mut() {
                Some(run) if run.1 == entry => run.0 = position,
                _ => runs.push((position, entry)),
            }
            if runs.len() > MAX_ALTERNATIVES {
                return None;
            }
            position += stride;
        }
        Some(runs)
    }

    pub(in crate::symbolic) fn store(&mut self, state: &State, access: Access) {
        let (address, bytes) = (state.get(access.address), access.bytes());
        let symbolic = self.check_bounds(state, access.address, bytes as u64, None);
        let Some(at) = state.memory.writable(address, bytes as u64) else { return };
        if symbolic.is_none() {
            self.settle_writes(&(at..at + bytes));
            if self.shadow(access.value).is_none() {
                return self.cells.clear(at..at + bytes);
            }
        }
        let value = match self.shadow(access.value) {
            Some(term) => self.as_stored(term, access.bits),
            None => self.operand(state, access.value, access.bits),
        };
        let value = self.resize(value, 8 * bytes as u8);
        let Some((slot, offset)) = symbolic else { return self.cells.store(at, value, bytes) };
        let Positions { first, last, stride } =
            self.positions(&slot, offset, address - slot.base, bytes);
        if (last - first) / stride < MAX_UPDATED_CELLS && stride >= bytes as u64 {
            self.settle_writes(&(at..at + bytes));
            for position in (first..=last).step_by(stride as usize) {
                let cell = slot.start + position as usize;
                let (is_hit, old) = (
                    self.with_constant(Operator::Equal, offset, position.into()),
                    self.read_cells(state, cell, bytes),
                );
                let new = self.terms.ite(is_hit, value, old);
                self.cells.store(cell, new, bytes);
            }
            return;
        }
        if self.addressing.writes.len() == MAX_LOGGED_WRITES {
            self.settle_writes(&(0..usize::MAX));
        }
        // The cells keep what was there, which the concrete store is about to destroy.
        let old = self.read_cells(state, at, bytes);
        self.cells.store(at, old, bytes);
        let object = slot.start..slot.start + slot.size as usize;
        self.addressing.writes.push(LoggedWrite { object, at, bytes, offset, value });
    }

    /// Takes the logged writes to the objects that overlap `range` to be where they happened to be.
    #[inline(always)]
    pub(in crate::symbolic) fn settle_writes(&mut self, range: &Range<usize>) {
        let overlaps = |write: &mut LoggedWrite| {
            write.object.start < range.end && range.start < write.object.end
        };
        for write in self.addressing.writes.extract_if(.., overlaps) {
            self.cells.store(write.at, write.value, write.bytes);
            self.path.is_exact = false;
        }
    }
}
