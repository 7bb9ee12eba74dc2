//! What a run did between its conditions, for those who show a path rather than solve it.

use chaski_model::metrics::{InstructionKind, Instructions};
use chaski_model::scalar::Operator;
use chaski_solve::Term;
use rustc_hash::FxHashMap;

use super::{Element, Symbolic};
use crate::Program;
use crate::code::{self, Compute, EdgeId, Op, Site};
use crate::machine::State;

/// How much of a path is logged.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// How often inputs may decide one branch.
    pub rounds: u32,
    /// How many branches they may decide in all.
    pub depth: u32,
    /// Nothing past the bounds is wanted, so the rest of the run is concrete.
    pub end_shadowing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Rounds,
    Depth,
    /// The path grew too long to shadow.
    Length,
}

/// Why a path has a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Edge(EdgeId),
    /// One of several functions or objects was used.
    Pick,
    /// A check for undefined behaviour, or what an input's shape implies.
    Check,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub reason: Reason,
    /// In the user's code.
    pub site: Site,
    /// The position of the test case's call that was running.
    pub call: u32,
    /// All that this call had executed by then.
    pub instructions: Instructions,
    /// The constant in the last comparison, which simplifying may have moved by one.
    pub written_constant: Option<u128>,
}

pub struct Log {
    pub bounds: Bounds,
    /// One for each condition of the path, up to the cut.
    pub entries: Vec<Entry>,
    /// With the site at which it came.
    pub cut: Option<(Cut, Site)>,
    /// An entry for a condition that came now.
    pub now: Entry,
    pub elements: FxHashMap<Term, Element>,
    rounds: FxHashMap<(Site, Site), u32>,
    depth: u32,
}

const START: Entry = Entry {
    reason: Reason::Check,
    site: 0,
    call: 0,
    instructions: Instructions([0; Instructions::KINDS.len()]),
    written_constant: None,
};

impl Log {
    pub fn new(bounds: Bounds) -> Self {
        Self {
            bounds,
            entries: Vec::new(),
            cut: None,
            now: START,
            elements: FxHashMap::default(),
            rounds: FxHashMap::default(),
            depth: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.elements.clear();
        self.rounds.clear();
        (self.cut, self.now, self.depth) = (None, START, 0);
    }

    /// Notes the operation at `site`, which is about to run.
    #[inline(always)]
    pub(super) fn follow(&mut self, state: &State, site: Site, roles: &[Role]) {
        let Role::Own(kind) = roles[site as usize] else { return };
        if self.cut.is_some() {
            return;
        }
        let call = state.results.len() as u32;
        if call != self.now.call {
            (self.now, self.depth) = (Entry { call, ..START }, 0);
            self.rounds.clear();
        }
        self.now.site = site;
        if let Some(kind) = kind {
            self.now.instructions.0[kind as usize] += 1;
        }
    }

    pub(super) fn add(&mut self, reason: Reason, place: (Site, Site)) {
        if reason != Reason::Check && self.cut.is_none() {
            let rounds = self.rounds.entry(place).or_default();
            (*rounds, self.depth) = (*rounds + 1, self.depth + 1);
            if *rounds > self.bounds.rounds {
                self.cut = Some((Cut::Rounds, self.now.site));
            } else if self.depth > self.bounds.depth {
                self.cut = Some((Cut::Depth, self.now.site));
            }
        }
        if self.cut.is_none() {
            self.entries.push(Entry { reason, ..self.now });
        }
    }
}

/// What an operation is to the user.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// Of the C library, or of what chaski has added.
    Foreign,
    /// Moves, probes and the like are of no kind.
    Own(Option<InstructionKind>),
}

pub(crate) fn roles(program: &Program) -> Vec<Role> {
    let mut roles = vec![Role::Foreign; program.code.ops.len()];
    let is_own = |routine: &&code::Routine| {
        !routine.ops.is_empty() && !routine.in_library && !program.is_scaffolding(routine.ops.start)
    };
    for site in program.code.routines.iter().filter(is_own).flat_map(|it| it.ops.clone()) {
        roles[site as usize] = Role::Own(kind(&program.code.ops[site as usize]));
    }
    roles
}

fn kind(op: &Op) -> Option<InstructionKind> {
    use InstructionKind::*;
    Some(match op {
        Op::Add(_)
        | Op::Sub(_)
        | Op::Mul(_)
        | Op::CheckedAdd(_)
        | Op::CheckedSub(_)
        | Op::Checked(_) => Arithmetic,
        Op::And(_)
        | Op::Or(_)
        | Op::Xor(_)
        | Op::ShiftLeft(_)
        | Op::ShiftRightLogical(_)
        | Op::ShiftRightArithmetic(_) => Bitwise,
        Op::Resize(_) | Op::SignExtend(_) => Conversion,
        Op::Equal(_)
        | Op::NotEqual(_)
        | Op::UnsignedLess(_)
        | Op::UnsignedLessOrEqual(_)
        | Op::SignedLess(_)
        | Op::SignedLessOrEqual(_) => Comparison,
        Op::Compute(compute) | Op::OnPointers(compute) => match compute.operator {
            operator if operator.is_predicate() => Comparison,
            operator if operator <= Operator::SignedRem => Arithmetic,
            operator if operator <= Operator::ReverseBits => Bitwise,
            Operator::FloatAdd | Operator::FloatSub | Operator::FloatMul | Operator::FloatDiv => {
                Float
            }
            _ => Conversion,
        },
        Op::Offset { .. } => Address,
        Op::Load(_) | Op::LoadPartial { .. } => Load,
        Op::Store(_) | Op::StorePartial { .. } | Op::Copy { .. } | Op::Fill { .. } => Store,
        Op::Branch { .. } | Op::Switch { .. } | Op::Select { .. } => Branch,
        Op::Call { .. } => Call,
        _ => return None,
    })
}

impl Symbolic<'_> {
    /// Of an operation with an operand that depends on an input.
    pub(super) fn log_constant(&mut self, state: &State, compute: &Compute) {
        if let Some(log) = self.log.as_mut().filter(|_| compute.operator.is_predicate()) {
            let mut operands = [compute.a, compute.b].into_iter();
            let concrete = operands.find(|it| self.registers[*it as usize].is_none());
            log.now.written_constant =
                concrete.map(|it| code::read(&state.registers, it, compute.from_bits));
        }
    }
}
