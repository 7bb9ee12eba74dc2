//! The compact form that the interpreter runs, decoded once from the IR.
//!
//! All functions share one register file. Each owns a range of it, which is saved only when the
//! function is entered again while active. So an operand is a plain index, and constants are
//! registers that nothing writes.

mod decode;
mod flow;

use std::ops::Range;
use std::sync::OnceLock;

use chaski_ir::{FuncId, Position};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_model::types::TypeId;
use chaski_model::{IndexVec, index_types};

pub(crate) use decode::decode;

use crate::symbolic::Role;

index_types! {
    /// One way out of a conditional branch or a switch.
    EdgeId;
}

/// An index into the register file. A value wider than 64 bits also takes the next register.
pub type Register = u32;

/// An index into the operations.
pub type Site = u32;

/// Always 0.
pub(crate) const ZERO: Register = 0;

/// Most scalars that one call can pass or return.
pub(crate) const MAX_TRANSFERS: u32 = 512;

/// Where a call's argument or result at `position` is handed over.
pub(crate) const fn transfer(position: u32) -> Register {
    2 + 2 * position
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    pub positions: Vec<Option<Position>>,
    /// The register file at the start: constants, and zeros.
    pub registers: Vec<u64>,
    pub routines: IndexVec<FuncId, Routine>,
    pub switches: Vec<SwitchTable>,
    pub edges: IndexVec<EdgeId, Edge>,
    pub messages: Vec<String>,
    /// For each operation, once a run has been logged.
    pub roles: OnceLock<Vec<Role>>,
}

#[derive(Clone, Default)]
pub(crate) struct Routine {
    pub ops: Range<Site>,
    pub registers: Range<Register>,
    pub parameters: u32,
    pub variadic: bool,
    pub in_library: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub function: FuncId,
    pub site: Site,
    /// The labels that can fire after it, in its own function, before any further branch.
    pub labels: Vec<LabelId>,
}

pub(crate) struct SwitchTable {
    /// Sorted. Case `i` takes edge `first_edge + i` to `targets[i]`; the default comes last.
    pub values: Vec<u128>,
    pub targets: Vec<Site>,
    pub first_edge: EdgeId,
}

impl SwitchTable {
    pub fn choose(&self, value: u128) -> usize {
        // Cases are often consecutive numbers.
        let guess = value.wrapping_sub(self.values.first().copied().unwrap_or(0)) as usize;
        if self.values.get(guess) == Some(&value) {
            return guess;
        }
        self.values.binary_search(&value).unwrap_or(self.values.len())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Compute {
    pub to: Register,
    pub a: Register,
    pub b: Register,
    pub operator: Operator,
    pub from_bits: u8,
    pub to_bits: u8,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub value: Register,
    pub address: Register,
    pub bits: u8,
    pub volatile: bool,
    pub align_mask: u16,
}

impl Access {
    pub fn bytes(self) -> usize {
        usize::from(self.bits).div_ceil(8)
    }
}

/// Variants that are named for an operator are its fast form, for at most 64 bits.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Move {
        to: Register,
        from: Register,
    },
    Add(Compute),
    Sub(Compute),
    Mul(Compute),
    And(Compute),
    Or(Compute),
    Xor(Compute),
    ShiftLeft(Compute),
    ShiftRightLogical(Compute),
    ShiftRightArithmetic(Compute),
    Resize(Compute),
    SignExtend(Compute),
    Equal(Compute),
    NotEqual(Compute),
    UnsignedLess(Compute),
    UnsignedLessOrEqual(Compute),
    SignedLess(Compute),
    SignedLessOrEqual(Compute),
    /// Any operator at any width.
    Compute(Compute),
    /// A comparison, a difference or a cast to an integer, which makes undecided inputs decide.
    OnPointers(Compute),
    CheckedAdd(Compute),
    CheckedSub(Compute),
    Checked(Compute),
    Check {
        holds: Register,
        fault: FaultKind,
    },
    Select {
        to: Register,
        condition: Register,
        if_true: Register,
        if_false: Register,
        bits: u8,
    },
    /// Gives indeterminate bits.
    Junk {
        to: Register,
        bits: u8,
    },

    Allocate {
        to: Register,
        size: Register,
        align: u32,
    },
    SaveStack {
        to: Register,
    },
    RestoreStack {
        mark: Register,
    },
    BeginLifetime {
        address: Register,
    },
    EndLifetime {
        address: Register,
    },
    Offset {
        to: Register,
        base: Register,
        index: Register,
        scale: u32,
    },
    /// Completes the narrow pointer in a register to an address.
    Widen(Register),
    /// Of at most 64 bits, all needed.
    Load(Access),
    /// Leaves the mask of its uninitialised bits in the pair of registers at `undefined`. Up to 64
    /// bits, the second of them tells whether there are none.
    LoadPartial {
        access: Access,
        needed: Register,
        undefined: Register,
    },
    /// Of at most 64 bits, all initialised.
    Store(Access),
    StorePartial {
        access: Access,
        undefined: Register,
        carried: Register,
    },
    Copy {
        to: Register,
        from: Register,
        size: Register,
        may_overlap: bool,
    },
    Fill {
        to: Register,
        byte: Register,
        size: Register,
    },

    Jump {
        target: Site,
    },
    /// The true edge is `edge`, and the false one the next.
    Branch {
        condition: Register,
        if_true: Site,
        if_false: Site,
        edge: EdgeId,
    },
    Switch {
        value: Register,
        bits: u8,
        table: u32,
    },
    Call {
        callee: Register,
        arguments: u32,
        variadic: Register,
    },
    Return,
    VariadicArguments {
        to: Register,
    },

    Hit(LabelId),
    Label {
        label: LabelId,
        predicate: Register,
    },
    View {
        pointer: Register,
        pointee: TypeId,
    },
    ExpectVariadic(TypeId),
    UnsignedIndex {
        index: Register,
        bits: u8,
    },
    Fault(FaultKind),
    Unsupported {
        message: u32,
    },
}

/// The operator that tells whether a checked operation overflows.
pub(crate) fn overflow_test(operator: Operator) -> Operator {
    match operator {
        Operator::Add => Operator::SignedAddOverflows,
        Operator::Sub => Operator::SignedSubOverflows,
        _ => Operator::SignedMulOverflows,
    }
}

/// Reads a register, or a pair of them for a wide value.
#[inline(always)]
pub(crate) fn read(registers: &[u64], register: Register, bits: u8) -> u128 {
    let low = u128::from(registers[register as usize]);
    if bits <= 64 { low } else { low | u128::from(registers[register as usize + 1]) << 64 }
}

#[inline(always)]
pub(crate) fn write(registers: &mut [u64], register: Register, bits: u8, value: u128) {
    registers[register as usize] = value as u64;
    if bits > 64 {
        registers[register as usize + 1] = (value >> 64) as u64;
    }
}
