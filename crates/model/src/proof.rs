//! Why something cannot happen, and what the source says that a proof must heed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, FaultKind};
use crate::objective::{LabelId, Location};
use crate::unit::FunctionId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// What a person can check against the source.
    pub reason: String,
    pub method: Method,
    /// Set if the proof rests on this undefined behaviour not happening.
    pub behind_fault: Option<Fault>,
    /// The user's preconditions that it rests on.
    pub assumptions: Vec<String>,
}

/// From the simplest to the most involved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Constants and jumps alone settle it.
    Constants,
    AbstractInterpretation,
    /// A solver refutes the conditions on the way to it.
    Solver,
    /// The same, with every round of each loop written out.
    Exhaustion,
    /// The same, with invariants of loops that are proved by induction.
    Induction,
}

/// That one kind of fault never happens on one line, unless another has happened before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub function: FunctionId,
    /// `AssertionFailure` for an assertion. `OutOfBounds` stands for any bad access to memory.
    pub kind: FaultKind,
    pub location: Location,
    /// Or else why there is none.
    pub proof: Result<Proof, String>,
}

/// What the IR of a unit does not show. Functions and variables go by their symbols.
#[derive(Clone, Debug, Default)]
pub struct Caveats {
    /// The functions whose IR is not all that they may do, each with what it is that they hold, such
    /// as "inline assembly". Nothing is proved in them, and they count as unknown code.
    pub opaque: BTreeMap<String, String>,
    /// What unknown code can get at although it is static, as through `used`, `section` or a mention
    /// in assembly. A function here stands for its static variables too.
    pub exposed: BTreeSet<String>,
    pub interrupt_handlers: BTreeSet<String>,
    /// For each function, the lines of the expressions in which a call may run before or after
    /// another operand.
    pub unordered: BTreeMap<String, Vec<RangeInclusive<u32>>>,
    /// The labels that constants and jumps cut off, each with the reason.
    pub switched_off: BTreeMap<LabelId, String>,
    pub preconditions: Vec<Precondition>,
    /// The labels that stand for the failure of an assertion macro, each with the precondition that
    /// the macro states.
    pub ruled_out: BTreeMap<LabelId, String>,
}

/// Where one does not hold, the IR calls `__chaski_reject`.
#[derive(Clone, Debug)]
pub struct Precondition {
    /// The function whose thunk tests it. There is none for an assertion macro.
    pub function: Option<FunctionId>,
    /// As a report lists it, such as "`f` requires `n > 0`".
    pub text: String,
}
