//! Shadows a run with terms over its inputs, and collects the path condition.
//!
//! Only what depends on an input has a term. Whatever cannot be expressed keeps its concrete value,
//! and the path is then marked inexact.

mod addressing;
mod cells;
mod elements;
mod log;
mod names;
mod narrow;
mod path;
mod result;
mod variables;

use std::ops::Range;

use chaski_model::case::{ObjectId, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::{Term, Terms};
use rustc_hash::FxHashMap;

pub use elements::{Element, Table};
pub use log::{Bounds, Cut, Entry, Log, Reason};
pub use names::{Meaning, Name, Names};
pub use path::{Aim, Fork, Path};
pub use result::Returned;
pub use variables::apply;

use crate::Program;
use crate::code::{self, Compute, Op, Register, Site, overflow_test, transfer};
use crate::machine::State;
use crate::trace::{Shadow, View};
use addressing::{Addressing, Bound};
use cells::Cells;
pub(crate) use log::Role;
use variables::Input;

/// A deeper term is of no use to a solver.
const MAX_DEPTH: u32 = 3000;

/// One run stops making terms after this many.
const MAX_NEW_TERMS: usize = 300_000;

pub struct Symbolic<'p> {
    program: &'p Program,
    pub terms: Terms,
    pub path: Path,
    /// Only kept if it is there when a run begins.
    pub log: Option<Log>,
    roles: &'p [log::Role],
    registers: Vec<Option<Term>>,
    saved_registers: Vec<Option<Term>>,
    cells: Cells,
    addressing: Addressing,
    /// The first argument of the last call, which for the allocator is a size.
    first_argument: Option<Term>,
    /// How often each site has had a choice to make, by context.
    visits: FxHashMap<(Site, Site), u32>,
    site: Site,
    context: Site,
    terms_at_start: usize,
    /// The run has grown too long to follow.
    has_given_up: bool,
}

impl<'p> Symbolic<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            terms: Terms::new(),
            path: Path::default(),
            log: None,
            roles: &[],
            registers: vec![None; program.code.registers.len()],
            saved_registers: Vec::new(),
            cells: Cells::default(),
            addressing: Addressing::default(),
            first_argument: None,
            visits: FxHashMap::default(),
            site: 0,
            context: 0,
            terms_at_start: 0,
            has_given_up: false,
        }
    }

    #[inline(always)]
    fn shadow(&self, register: Register) -> Option<Term> {
        self.registers[register as usize]
    }

    /// A register as a term of `bits` bits, constant if it depends on no input.
    fn operand(&mut self, state: &State, register: Register, bits: u8) -> Term {
        match self.shadow(register) {
            Some(term) => self.resize(term, bits),
            None => {
                let value =
                    code::read(&state.registers, register, bits) & chaski_model::scalar::mask(bits);
                self.terms.constant(value, bits)
            }
        }
    }

    fn resize(&mut self, term: Term, bits: u8) -> Term {
        if self.terms.width(term) == bits {
            term
        } else {
            self.terms.apply(Operator::Resize, bits, term, term)
        }
    }

    /// Applies an operator to a term and a constant of the same width.
    fn with_constant(&mut self, operator: Operator, term: Term, constant: u128) -> Term {
        let bits = self.terms.width(term);
        let constant = self.terms.constant(constant & chaski_model::scalar::mask(bits), bits);
        self.terms.apply(operator, if operator.is_predicate() { 1 } else { bits }, term, constant)
    }

    fn assign(&mut self, register: Register, term: Term) {
        let is_too_deep = self.terms.depth(term) > MAX_DEPTH;
        self.path.is_exact &= !is_too_deep;
        self.registers[register as usize] =
            (!is_too_deep && self.terms.as_constant(term).is_none()).then_some(term);
        if self.terms.len() - self.terms_at_start > MAX_NEW_TERMS {
            self.give_up();
        }
    }

    fn give_up(&mut self) {
        self.has_given_up = true;
        self.path.is_exact = false;
        if let Some(log) = &mut self.log {
            log.cut.get_or_insert((Cut::Length, log.now.site));
        }
    }

    #[inline(always)]
    fn compute(&mut self, state: &State, compute: &Compute) {
        if self.shadow(compute.a).is_none() && self.shadow(compute.b).is_none() {
            self.registers[compute.to as usize] = None;
        } else {
            self.log_constant(state, compute);
            let (a, b) = self.operands(state, compute);
            let term = self.terms.apply(compute.operator, compute.to_bits, a, b);
            self.assign(compute.to, term);
        }
    }

    fn operands(&mut self, state: &State, compute: &Compute) -> (Term, Term) {
        (
            self.operand(state, compute.a, compute.from_bits),
            self.operand(state, compute.b, compute.from_bits),
        )
    }

    fn checked(&mut self, state: &State, compute: &Compute) {
        if self.shadow(compute.a).is_some() || self.shadow(compute.b).is_some() {
            let test = overflow_test(compute.operator);
            let (a, b) = self.operands(state, compute);
            let overflows = self.terms.apply(test, 1, a, b);
            let fits = self.terms.not(overflows);
            let (a, b) = state.operands(compute);
            self.check(
                fits,
                test.apply(compute.from_bits, 1, a, b) == 0,
                FaultKind::SignedOverflow,
            );
        }
        self.compute(state, compute);
    }

    fn select(
        &mut self,
        state: &State,
        to: Register,
        condition: Register,
        arms: [Register; 2],
        bits: u8,
    ) {
        match self.shadow(condition) {
            None => {
                self.registers[to as usize] =
                    self.shadow(arms[usize::from(state.get(condition) == 0)])
            }
            Some(condition) => {
                let [if_true, if_false] = arms.map(|arm| self.operand(state, arm, bits));
                let term = self.terms.ite(condition, if_true, if_false);
                self.assign(to, term);
            }
        }
    }

    fn step(&mut self, state: &State, op: &Op) {
        match *op {
            Op::Move { to, from } => self.registers[to as usize] = self.shadow(from),
            Op::Add(ref c)
            | Op::Sub(ref c)
            | Op::Mul(ref c)
            | Op::And(ref c)
            | Op::Or(ref c)
            | Op::Xor(ref c)
            | Op::ShiftLeft(ref c)
            | Op::ShiftRightLogical(ref c)
            | Op::ShiftRightArithmetic(ref c)
            | Op::Resize(ref c)
            | Op::SignExtend(ref c)
            | Op::Equal(ref c)
            | Op::NotEqual(ref c)
            | Op::UnsignedLess(ref c)
            | Op::UnsignedLessOrEqual(ref c)
            | Op::SignedLess(ref c)
            | Op::SignedLessOrEqual(ref c)
            | Op::Compute(ref c) => self.compute(state, c),
            Op::OnPointers(ref c) => self.relate_pointers(state, c),
            Op::CheckedAdd(ref c) | Op::CheckedSub(ref c) | Op::Checked(ref c) => {
                self.checked(state, c)
            }
            Op::Check { holds, fault } => {
                if let Some(term) = self.shadow(holds) {
                    self.check(term, state.get(holds) != 0, fault);
                }
            }
            Op::Select { to, condition, if_true, if_false, bits } => {
                self.select(state, to, condition, [if_true, if_false], bits);
            }
            Op::Allocate { to, size, .. } => {
                self.addressing.next_stack_size = self.shadow(size);
                self.registers[to as usize] = None;
            }
            Op::Junk { to, .. } | Op::SaveStack { to } | Op::VariadicArguments { to } => {
                self.registers[to as usize] = None;
            }
            Op::Offset { to, base, index, scale } => self.offset(state, to, base, index, scale),
            Op::Widen(register) => self.widen_register(state, register),
            Op::Load(access) | Op::LoadPartial { access, .. } => self.load(state, access),
            Op::Store(access) | Op::StorePartial { access, .. } => self.store(state, access),
            Op::Copy { to, from, size, .. } => {
                self.bulk_access(state, from, size);
                self.bulk_access(state, to, size);
            }
            Op::Fill { to, byte, size } => self.fill(state, to, byte, size),
            Op::Branch { condition, edge, .. } => {
                if let Some(term) = self.shadow(condition) {
                    let is_true = state.get(condition) != 0;
                    self.branch(term, is_true, edge);
                }
            }
            Op::Switch { value, bits, table } if self.shadow(value).is_some() => {
                let table = &self.program.code.switches[table as usize];
                let term = self.operand(state, value, bits);
                self.switch(term, table, table.choose(code::read(&state.registers, value, bits)));
            }
            Op::Call { callee, .. } => {
                self.first_argument = self.shadow(transfer(0));
                self.pin(state, callee);
            }
            Op::Label { label, predicate } => {
                if let (Some(goal), 0) = (self.shadow(predicate), state.get(predicate)) {
                    self.aside(goal, Aim::Label(label));
                }
            }
            _ => {}
        }
    }
}

impl Shadow for Symbolic<'_> {
    fn begin(&mut self, machine: View, case: &TestCase) {
        self.path.clear();
        if let Some(log) = &mut self.log {
            log.clear();
            self.roles = self.program.code.roles.get_or_init(|| log::roles(self.program));
        }
        self.registers.fill(None);
        self.saved_registers.clear();
        self.cells.clear_all();
        self.addressing = Addressing::default();
        self.visits.clear();
        self.terms_at_start = self.terms.len();
        self.has_given_up = false;
        self.bind_inputs(machine.0, case);
    }

    #[inline(always)]
    fn before(&mut self, machine: View, site: Site) {
        if !self.has_given_up {
            (self.site, self.context) = (site, machine.0.context);
            if let Some(log) = &mut self.log {
                log.follow(machine.0, site, self.roles);
            }
            self.step(machine.0, &self.program.code.ops[site as usize]);
        }
    }

    fn save_registers(&mut self, registers: Range<Register>) {
        self.saved_registers
            .extend_from_slice(&self.registers[registers.start as usize..registers.end as usize]);
    }

    fn restore_registers(&mut self, registers: Range<Register>) {
        let kept = self.saved_registers.len() - registers.len();
        self.registers[registers.start as usize..registers.end as usize]
            .copy_from_slice(&self.saved_registers[kept..]);
        self.saved_registers.truncate(kept);
    }

    fn clear_register(&mut self, register: Register) {
        self.registers[register as usize] = None;
    }

    fn clear_memory(&mut self, range: Range<usize>) {
        self.settle_writes(&range);
        self.addressing.set_size(range.start, self.addressing.next_stack_size.map(Bound::Size));
        self.addressing.next_stack_size = None;
        self.cells.clear(range);
    }

    fn copy_memory(&mut self, _: View, to: usize, from: usize, size: usize) {
        if !self.has_given_up {
            self.settle_writes(&(from..from + size));
            self.settle_writes(&(to..to + size));
            self.cells.copy(to, from, size);
        }
    }

    fn loaded(&mut self, machine: View, register: Register, at: usize, bits: u8) {
        let term = self.read_cells(machine.0, at, usize::from(bits).div_ceil(8));
        let term = self.resize(term, bits);
        self.assign(register, term);
    }

    fn allocated(&mut self, machine: View, ordinal: u32, address: u64, failed: bool) {
        if !failed {
            self.addressing.set_size(
                machine.0.memory.slot(address).start,
                self.first_argument.map(Bound::Size),
            );
        }
        let fails = self.input(Input::AllocationFails(ordinal), 1, failed.into());
        let target = self.terms.constant(address.into(), 64);
        let pointer = self.nullable(fails, target, true);
        self.assign(transfer(0), pointer);
    }

    fn streamed(&mut self, machine: View, content: ObjectId, position: u32) {
        let slot = machine.0.memory.slot(machine.0.inputs[content]);
        let value = machine.0.peek(slot.base + u64::from(position), 1);
        let byte = self.input(Input::Bits(content, position), 8, value.into());
        let length = self.input(Input::Length(content), 16, slot.size.into());
        let is_past_end =
            self.with_constant(Operator::UnsignedLessOrEqual, length, position.min(0xffff).into());
        let (byte, end) = (self.resize(byte, 32), self.terms.constant(u32::MAX.into(), 32));
        let term = self.terms.ite(is_past_end, end, byte);
        self.assign(transfer(0), term);
    }

    fn concretised(&mut self, arguments: u32) {
        self.path.is_exact &=
            (0..arguments).all(|position| self.shadow(transfer(position)).is_none());
    }
}
