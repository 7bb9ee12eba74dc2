//! Instructions and terminators.

use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_model::types::TypeId;

use crate::{BlockId, Position, Value};

#[derive(Clone, Debug)]
pub struct Instruction {
    pub results: Vec<Value>,
    pub kind: Kind,
    pub position: Option<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A pure, total operation; a unary one has `b == a`. Operators look at bits only: `Resize` also
    /// converts between pointers, floats and integers, and `Xor` negates a float.
    Compute {
        operator: Operator,
        a: Value,
        b: Value,
    },
    /// A signed `Add`, `Sub` or `Mul` that faults if it overflows.
    Checked {
        operator: Operator,
        a: Value,
        b: Value,
    },
    /// Faults unless the one-bit `holds` is 1.
    Check {
        holds: Value,
        fault: FaultKind,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },

    /// Uninitialised stack memory of `size` bytes (64 bits), which lives until the function returns
    /// or `RestoreStack` releases it.
    Allocate {
        size: Value,
        align: u32,
    },
    SaveStack,
    RestoreStack(Value),
    /// The variable that an `Allocate` gave comes into scope, uninitialised.
    BeginLifetime(Value),
    EndLifetime(Value),
    /// `base + index * scale`, with a signed 64-bit index.
    Offset {
        base: Value,
        index: Value,
        scale: u64,
    },
    /// Faults if any of the `needed` bits is uninitialised. Bits that are only masked away or
    /// copied on, as for bit-fields and structs passed by value, are not needed. A load of at most
    /// 64 bits may have a second result: one bit that tells whether all of them are initialised.
    Load {
        address: Value,
        align: u32,
        volatile: bool,
        needed: u128,
    },
    Store {
        address: Value,
        value: Value,
        align: u32,
        volatile: bool,
        carried: Option<Carried>,
    },
    Copy {
        to: Value,
        from: Value,
        size: Value,
        overlap: Overlap,
    },
    Fill {
        to: Value,
        byte: Value,
        size: Value,
    },

    /// `variadic` points to the arguments beyond the named ones, laid out as on the target's stack.
    Call {
        callee: Value,
        arguments: Vec<Value>,
        variadic: Option<Value>,
    },
    /// The `variadic` pointer of the current call.
    VariadicArguments,

    /// A probe: the label fires if there is no predicate, or if that one bit is 1. It has no effect.
    Label {
        label: LabelId,
        predicate: Option<Value>,
    },
    /// The source casts this untyped pointer to a pointer to `pointee`. It has no effect.
    View {
        pointer: Value,
        pointee: TypeId,
    },
    /// The source is about to take a variadic argument of this type. It has no effect.
    ExpectVariadic(TypeId),
    /// The source is about to move a pointer by this unsigned number, which an `Offset` takes as signed.
    /// It has no effect.
    UnsignedIndex(Value),
    /// Something that chaski cannot model. A run that gets here ends, and says this.
    Unsupported(String),
}

/// Stored bits that come unchanged from a `Load`, and are initialised only if they were there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carried {
    /// The result of that load, which has the width of the stored value. For bits that come from a
    /// promoted variable, it is the one bit that tells whether they are initialised.
    pub from: Value,
    pub bits: u128,
}

/// How the two ranges of a `Copy` may lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// Apart or identical, as for `memcpy` and assignment.
    Forbidden,
    Allowed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    Branch {
        condition: Value,
        if_true: Edge,
        if_false: Edge,
    },
    /// Computed `goto` is one too: the address of a label is a small number.
    Switch {
        value: Value,
        cases: Vec<(u128, Edge)>,
        default: Edge,
    },
    Return(Vec<Value>),
    /// Getting here is a fault.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Vec<Value>,
}

impl Terminator {
    pub fn edges(&self) -> Vec<&Edge> {
        match self {
            Self::Jump(edge) => vec![edge],
            Self::Branch { if_true, if_false, .. } => vec![if_true, if_false],
            Self::Switch { cases, default, .. } => {
                cases.iter().map(|(_, edge)| edge).chain([default]).collect()
            }
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}
