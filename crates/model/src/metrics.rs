//! The sixteen metrics that SEViz attaches to an execution tree.

use serde::{Deserialize, Serialize};

/// Of a function as it is written. The fourth metric of code, calls, is among [`Instructions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeMetrics {
    pub lines: u32,
    pub cyclomatic_complexity: u32,
    pub halstead_difficulty: f64,
}

/// Of a whole path condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConditionMetrics {
    /// Its variables and operators, each as often as it occurs.
    pub length: u32,
    /// Distinct ones, as are the constants.
    pub variables: u32,
    pub constants: u32,
}

/// How often a stretch of a path executed each of [`Instructions::KINDS`]. The sum along a path is
/// its description vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instructions(pub [u32; Instructions::KINDS.len()]);

/// The places in [`Instructions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    Arithmetic,
    Bitwise,
    Float,
    Comparison,
    Conversion,
    Address,
    Load,
    Store,
    Branch,
    Call,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestMetrics {
    pub assertions: u32,
    pub assertion_kinds: u32,
    pub test_lines: u32,
    pub test_constants: u32,
}

/// Of the nodes that runs have got to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct GraphMetrics {
    /// Edges for each node, leaves included.
    pub branching_factor: f64,
    /// In edges, as is the diameter.
    pub height: u32,
    pub leaves: u32,
    pub diameter: u32,
}

impl Instructions {
    pub const KINDS: [&str; 10] = [
        "arithmetic",
        "bitwise",
        "float",
        "comparison",
        "conversion",
        "address",
        "load",
        "store",
        "branch",
        "call",
    ];

    pub fn calls(self) -> u32 {
        self.0[InstructionKind::Call as usize]
    }
}

impl std::ops::Add for Instructions {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind].saturating_add(other.0[kind])))
    }
}

impl std::ops::Sub for Instructions {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind].saturating_sub(other.0[kind])))
    }
}
