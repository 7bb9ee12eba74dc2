//! Pointers whose value, or whose object's size, depends on an input.

mod tables;

use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Aim, Reason, Symbolic};
use crate::code::{Compute, Register, Site};
use crate::machine::State;
use crate::memory::Slot;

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
    writes: Vec<tables::LoggedWrite>,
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
}
