//! The ways in which a program can be wrong. What chaski cannot model is never one of them.

use serde::{Deserialize, Serialize};

use crate::objective::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    SignedOverflow,
    DivisionByZero,
    InvalidShift,
    FloatCastOverflow,
    /// A `_Bool` that is neither 0 nor 1, or a builtin outside its domain.
    InvalidValue,
    InvalidArrayLength,
    OutOfBounds,
    NullDereference,
    MisalignedAccess,
    /// Arithmetic on a null pointer, or far outside an object.
    InvalidPointerArithmetic,
    UseAfterFree,
    UseAfterScope,
    DoubleFree,
    InvalidFree,
    OverlappingCopy,
    WriteToConstant,
    UninitialisedRead,
    InvalidCall,
    UnreachableReached,
    AssertionFailure,
    StackOverflow,
    /// The run came back to a state that it had been in.
    EndlessLoop,
}

impl FaultKind {
    /// A phrase for messages, such as "division by zero".
    pub fn describe(self) -> &'static str {
        match self {
            Self::SignedOverflow => "signed overflow",
            Self::DivisionByZero => "division by zero",
            Self::InvalidShift => "invalid shift",
            Self::FloatCastOverflow => "float cast overflow",
            Self::InvalidValue => "invalid value",
            Self::InvalidArrayLength => "invalid array length",
            Self::OutOfBounds => "out-of-bounds access",
            Self::NullDereference => "null dereference",
            Self::MisalignedAccess => "misaligned access",
            Self::InvalidPointerArithmetic => "invalid pointer arithmetic",
            Self::UseAfterFree => "use after free",
            Self::UseAfterScope => "use after scope",
            Self::DoubleFree => "double free",
            Self::InvalidFree => "invalid free",
            Self::OverlappingCopy => "overlapping copy",
            Self::WriteToConstant => "write to a constant",
            Self::UninitialisedRead => "uninitialised read",
            Self::InvalidCall => "invalid call",
            Self::UnreachableReached => "unreachable code reached",
            Self::AssertionFailure => "assertion failure",
            Self::StackOverflow => "stack overflow",
            Self::EndlessLoop => "endless loop",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fault {
    pub kind: FaultKind,
    /// In the user's code: a fault inside a library function is placed at its call.
    pub location: Location,
}
