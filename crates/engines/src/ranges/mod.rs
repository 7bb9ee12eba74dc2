//! Abstract interpretation: for each value at each point, a set that holds all that it can be.

mod fixpoint;
mod memory;
mod refine;
mod relations;
mod state;
mod statics;
mod transfer;
mod trips;
mod whole;

use chaski_ir::{BlockId, FuncId, Position};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_solve::domain::Values;
pub use trips::{derives_from, step_of};
pub use whole::{Analysis, Facts};

/// What an analysis takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// No run goes on past undefined behaviour. Without this, arithmetic wraps and checks are skipped.
    pub no_faults: bool,
    /// An exception to that: a signed left shift may lose bits, as it does with gcc and clang.
    pub wraps_shifts: bool,
    pub preconditions: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaultSite {
    pub kind: FaultKind,
    pub position: Option<Position>,
}

/// What a proof may show never to happen in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Label(LabelId),
    Fault(FaultSite),
}

/// What is known of one value.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub values: Values,
    /// A fault that would let it be more. It serves only to name one in a reason.
    pub fault: Option<FaultSite>,
}

/// Why no run gets to a point.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    pub fault: Option<FaultSite>,
}

#[derive(Clone, Copy, Debug)]
pub enum ObstacleKind {
    /// No run goes from one block to the other.
    Edge {
        from: BlockId,
        to: BlockId,
        compared: Option<Compared>,
    },
    /// The label is reached, and its predicate never holds.
    Predicate(Option<Compared>),
    NoReturn(FuncId, Option<Position>),
    /// Every run faults before.
    Fault,
    Precondition,
    Uncalled,
}

/// The range of what a condition compares with a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compared {
    pub low: i128,
    pub high: i128,
    /// Those of its type.
    pub limits: (i128, i128),
}

impl Event {
    pub fn label(self) -> Option<LabelId> {
        match self {
            Self::Label(label) => Some(label),
            Self::Fault(_) => None,
        }
    }
}

impl Fact {
    pub fn any(width: u8) -> Self {
        Values::any(width).into()
    }

    pub fn join(&self, other: &Self) -> Self {
        Self { values: self.values.join(&other.values), fault: self.fault.or(other.fault) }
    }

    pub fn widen(&self, next: &Self, thresholds: &[i128]) -> Self {
        let values = self.values.widen(&self.values.join(&next.values), thresholds);
        Self { values, fault: self.fault.or(next.fault) }
    }

    /// A fault counts as something more, so that a fixed point does not leave it out.
    pub fn includes(&self, other: &Self) -> bool {
        self.values.includes(&other.values) && (self.fault.is_some() || other.fault.is_none())
    }
}

impl From<Values> for Fact {
    fn from(values: Values) -> Self {
        Self { values, fault: None }
    }
}

fn all_include(these: &[Fact], those: &[Fact]) -> bool {
    these.iter().zip(those).all(|(this, that)| this.includes(that))
}

fn pairwise(these: &[Fact], those: &[Fact], combine: impl Fn(&Fact, &Fact) -> Fact) -> Vec<Fact> {
    these.iter().zip(those).map(|(this, that)| combine(this, that)).collect()
}
