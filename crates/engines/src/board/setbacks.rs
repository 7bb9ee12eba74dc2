//! What went wrong on the way to an edge or a label. A diagnosis is made from these.

use std::collections::BTreeMap;

use chaski_exec::{Outcome, Site};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;

/// What the solver made of one attempt at an edge that no run has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// It contradicts the path before it.
    Contradiction,
    /// An input was found, but it took another path or broke a precondition.
    Divergence,
    TooHard,
}

/// How often each [`Obstacle`] was met.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attempts {
    pub contradictions: u32,
    pub divergences: u32,
    pub defeats: u32,
}

impl Attempts {
    pub fn total(self) -> u32 {
        self.contradictions + self.divergences + self.defeats
    }

    pub(super) fn count(&mut self, obstacle: Obstacle) {
        *match obstacle {
            Obstacle::Contradiction => &mut self.contradictions,
            Obstacle::Divergence => &mut self.divergences,
            Obstacle::TooHard => &mut self.defeats,
        } += 1;
    }
}

impl std::iter::Sum for Attempts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            contradictions: sum.contradictions + it.contradictions,
            divergences: sum.divergences + it.divergences,
            defeats: sum.defeats + it.defeats,
        })
    }
}

/// Why a run that fired a label makes no test of it, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spoiler {
    Unsupported(Site),
    Fault(FaultKind, Site),
    /// It took another path with other addresses and other junk in memory.
    Unstable,
    OutOfSteps,
    Rejected,
    Unconfirmed,
    /// The user allows no test like it.
    Forbidden,
}

impl Spoiler {
    pub fn of(outcome: &Outcome) -> Self {
        match *outcome {
            Outcome::Unsupported(_, site) => Self::Unsupported(site),
            Outcome::Fault(kind, site) => Self::Fault(kind, site),
            Outcome::OutOfSteps => Self::OutOfSteps,
            Outcome::Rejected => Self::Rejected,
            _ => Self::Unstable,
        }
    }

    pub fn note(self, label: LabelId, spoiled: &mut BTreeMap<LabelId, Self>) {
        spoiled.entry(label).and_modify(|known| *known = self.min(*known)).or_insert(self);
    }

    pub fn site(self) -> Option<Site> {
        match self {
            Self::Unsupported(site) | Self::Fault(_, site) => Some(site),
            _ => None,
        }
    }

    /// Whether the edges of the run count as taken.
    pub fn is_on_record(self) -> bool {
        self != Self::Forbidden
    }
}

/// What concolic search has seen of the branch that an edge leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sight {
    Unseen,
    /// It took the edge, and no input had a say.
    Concrete,
    /// An input could have sent it along the edge.
    Symbolic,
}
