//! What the user has said about inputs. It overrides what chaski would guess.

use std::collections::BTreeMap;

use crate::types::{RecordId, TypeId};
use crate::unit::FunctionId;

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub pointers: BTreeMap<Member, PointerHint>,
    /// Objects of these types come only from these functions, and are never filled in by a test.
    pub factories: BTreeMap<RecordId, Vec<FunctionId>>,
    /// Every test starts by calling these, in this order. They take no arguments.
    pub set_up: Vec<FunctionId>,
    /// A test is one call of `main`, from the program's initial state and with memory to spare.
    pub is_closed: bool,
}

/// A parameter or a field, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member {
    Parameter(FunctionId, usize),
    Field(RecordId, usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PointerHint {
    pub reach: Option<PointerReach>,
    /// If it may be null, dereferencing it unchecked is a fault; if not, no test passes null.
    pub nullable: Option<bool>,
    /// The complete type behind a `void *`.
    pub pointee: Option<TypeId>,
}

/// How much memory is behind a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerReach {
    /// A terminated string; the pointee is one byte wide.
    Text,
    /// As much as the code touches.
    Open,
    Elements(u32),
    /// As many elements as the integer parameter or field at this position says.
    Length(usize),
}
