//! Loads and stores whose address, or whose object's size, depends on an input.
//!
//! A load at a symbolic index becomes a choice among the values that the index can select, with
//! equal neighbours joined, so a large table that is mostly zeros stays small. A store updates
//! every cell that it may hit if they are few, and is otherwise kept in a short log.

use std::ops::Range;

use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Aim, Reason, Symbolic};
use crate::code::{Access, Compute, Register, Site};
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

/// The sanitizers see an overrun only this close to the object.
const VISIBLE_OVERRUN: u128 = 8;

/// How far an object extends.
#[derive(Clone, Copy)]
pub(super) enum Bound {
    /// A size in bytes that depends on an input.
    Size(Term),
    /// An input that can be made longer, up to this many bytes, and then reads as zeros.
    Elastic(u64),
}

/// A pointer that may be null.
#[derive(Clone, Copy)]
struct Nullable {
    is_null: Term,
    target: Term,
    /// The code has been told so, and is at fault if it does not check.
    is_declared: bool,
}

#[derive(Clone)]
struct LoggedWrite {
    object: Range<usize>,
    at: usize,
    bytes: usize,
    offset: Term,
    value: Term,
}

#[derive(Default)]
pub(super) struct Addressing {
    /// By the start of the object in the arena. An object of no bytes shares that with the next, so
    /// inputs are keyed by address instead.
    sizes: FxHashMap<usize, Bound>,
    pub input_bounds: FxHashMap<u64, Bound>,
    pub next_stack_size: Option<Term>,
    nullable: FxHashMap<Term, Nullable>,
    /// Pointers that were picked from a table.
    pub picked: FxHashSet<Term>,
    /// The addresses that narrow pointers stand for.
    pub widened: FxHashMap<Term, Term>,
    writes: Vec<LoggedWrite>,
    alternatives_spent: FxHashMap<Site, usize>,
    bytes_scanned: u64,
}

impl Addressing {
    pub fn set_size(&mut self, start: usize, bound: Option<Bound>) {
        match bound {
            Some(bound) => drop(self.sizes.insert(start, bound)),
            None if self.sizes.is_empty() => {}
            None => drop(self.sizes.remove(&start)),
        }
    }

    /// What a pointer that may be null is otherwise.
    pub fn target(&self, pointer: Term) -> Option<Term> {
        self.nullable.get(&pointer).map(|it| it.target)
    }

    pub fn is_picked(&self, pointer: Term) -> bool {
        self.picked.contains(&pointer)
    }

    fn bound(&self, slot: &Slot) -> Option<Bound> {
        match slot.region {
            crate::memory::Region::Input(_) => self.input_bounds.get(&slot.base).copied(),
            _ if self.sizes.is_empty() => None,
            _ => self.sizes.get(&slot.start).copied(),
        }
    }
}

/// The offsets that a symbolic access may have: `first`, `first + stride`, and so on up to `last`.
#[derive(Clone, Copy)]
struct Positions {
    first: u64,
    last: u64,
    stride: u64,
}

impl Symbolic<'_> {
    pub(super) fn nullable(&mut self, is_null: Term, target: Term, is_declared: bool) -> Term {
        let null = self.terms.constant(0, 64);
        let pointer = self.terms.ite(is_null, null, target);
        self.addressing.nullable.insert(pointer, Nullable { is_null, target, is_declared });
        pointer
    }

    /// The term of a pointer that is being used as one, if that still depends on an input. Code that
    /// uses a pointer unchecked has it as a precondition that the pointer is not null.
    #[inline(always)]
    fn used_pointer(&mut self, state: &State, register: Register) -> Option<Term> {
        let term = self.shadow(register)?;
        if let Some(&Nullable { is_null, target, is_declared }) =
            self.addressing.nullable.get(&term)
        {
            let was_null = state.get(register) == 0;
            let to_fault = is_declared.then_some(Aim::Cause(FaultKind::NullDereference));
            self.decide(is_null, was_null, if was_null { Some(Aim::Avoid) } else { to_fault });
            return (!was_null && self.terms.as_constant(target).is_none()).then_some(target);
        }
        if self.addressing.picked.contains(&term) {
            self.pin_term(term, state.get(register));
            return None;
        }
        Some(self.resize(term, 64))
    }

    /// Fixes a pointer at its present value, and offers to try another.
    pub(super) fn pin(&mut self, state: &State, register: Register) {
        if let Some(term) = self.used_pointer(state, register) {
            self.pin_term(term, state.get(register));
        }
    }

    fn pin_term(&mut self, term: Term, value: u64) {
        let is_same = self.with_constant(Operator::Equal, term, value.into());
        self.decide(is_same, true, Some(Aim::Elsewhere));
    }

    /// Only equality may be decided by making a pointer null; its order and its bits may not.
    pub(super) fn relate_pointers(&mut self, state: &State, compute: &Compute) {
        if !matches!(compute.operator, Operator::Equal | Operator::NotEqual) {
            for register in [compute.a, compute.b] {
                if let Some(&Nullable { is_null, .. }) =
                    self.shadow(register).and_then(|term| self.addressing.nullable.get(&term))
                {
                    self.decide(is_null, state.get(register) == 0, None);
                }
            }
        }
        self.compute(state, compute);
    }

    pub(super) fn offset(
        &mut self,
        state: &State,
        to: Register,
        base: Register,
        index: Register,
        scale: u32,
    ) {
        let symbolic_base = self.used_pointer(state, base);
        if symbolic_base.is_none() && self.shadow(index).is_none() {
            self.registers[to as usize] = None;
            return;
        }
        let base = symbolic_base.unwrap_or_else(|| self.terms.constant(state.get(base).into(), 64));
        let index = self.operand(state, index, 64);
        let distance = self.with_constant(Operator::Mul, index, scale.into());
        let address = self.terms.apply(Operator::Add, 64, base, distance);
        self.assign(to, address);
    }

    /// Records that `size` bytes at the address in `register` are, or are not, inside their object.
    /// Gives the object and the offset, if that depends on an input.
    #[inline(always)]
    fn check_bounds(
        &mut self,
        state: &State,
        register: Register,
        size: u64,
        symbolic_size: Option<Term>,
    ) -> Option<(Slot, Term)> {
        let (address, symbolic) = (state.get(register), self.used_pointer(state, register));
        let slot = *state.memory.object(address).filter(|slot| slot.base != 0)?;
        let bound = self.addressing.bound(&slot);
        if symbolic.is_none() && symbolic_size.is_none() && !matches!(bound, Some(Bound::Size(_))) {
            return None;
        }
        let term = symbolic.unwrap_or_else(|| self.terms.constant(address.into(), 64));
        let offset = self.with_constant(Operator::Sub, term, slot.base.into());
        let size_term = symbolic_size.unwrap_or_else(|| self.terms.constant(size.into(), 64));
        let is_inside = state.memory.readable(address, size).is_some();
        self.bound_access(offset, size_term, is_inside, bound, slot.size);
        symbolic.filter(|_| is_inside).map(|_| (slot, offset))
    }

    fn bound_access(
        &mut self,
        offset: Term,
        size: Term,
        is_inside: bool,
        bound: Option<Bound>,
        object_size: u32,
    ) {
        let limit = match bound {
            Some(Bound::Size(size)) => self.resize(size, 64),
            Some(Bound::Elastic(largest)) => {
                self.terms.constant(largest.max(object_size.into()).into(), 64)
            }
            None => self.terms.constant(object_size.into(), 64),
        };
        let end = self.terms.apply(Operator::Add, 64, offset, size);
        let [near_start, near_size] =
            [offset, size].map(|term| self.with_constant(Operator::UnsignedLess, term, 1 << 31));
        let is_near = self.terms.and(near_start, near_size);
        let ends_inside = self.terms.apply(Operator::UnsignedLessOrEqual, 1, end, limit);
        let inside = self.terms.and(is_near, ends_inside);
        match bound {
            _ if !is_inside => self.aside(inside, Aim::Avoid),
            Some(Bound::Elastic(_)) => self.assume(inside, Reason::Check),
            _ => {
                let excess = self.terms.apply(Operator::Sub, 64, end, limit);
                let excess = self.with_constant(Operator::Sub, excess, 1);
                let is_visible =
                    self.with_constant(Operator::UnsignedLess, excess, VISIBLE_OVERRUN);
                let overrun = self.terms.and(is_near, is_visible);
                self.check_with_goal(inside, overrun, FaultKind::OutOfBounds);
            }
        }
    }

    pub(super) fn bulk_access(&mut self, state: &State, address: Register, size: Register) {
        let symbolic_size = self.shadow(size).map(|term| self.resize(term, 64));
        let symbolic_offset = self.check_bounds(state, address, state.get(size), symbolic_size);
        self.path.is_exact &= symbolic_size.is_none() && symbolic_offset.is_none();
    }

    pub(super) fn fill(&mut self, state: &State, to: Register, byte: Register, size: Register) {
        self.bulk_access(state, to, size);
        let Some(at) = state.memory.writable(state.get(to), state.get(size)) else { return };
        let range = at..at + state.get(size) as usize;
        self.settle_writes(&range);
        self.cells.clear(range.clone());
        if let Some(byte) = self.shadow(byte).map(|term| self.resize(term, 8)) {
            self.path.is_exact &= range.len() <= super::cells::PAGE;
            range.take(super::cells::PAGE).for_each(|at| self.cells.store(at, byte, 1));
        }
    }

    pub(super) fn load(&mut self, state: &State, access: Access) {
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

    pub(super) fn store(&mut self, state: &State, access: Access) {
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
    pub(super) fn settle_writes(&mut self, range: &Range<usize>) {
        let overlaps = |write: &mut LoggedWrite| {
            write.object.start < range.end && range.start < write.object.end
        };
        for write in self.addressing.writes.extract_if(.., overlaps) {
            self.cells.store(write.at, write.value, write.bytes);
            self.path.is_exact = false;
        }
    }
}
