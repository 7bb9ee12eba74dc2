//! What a search has to show beside its statuses. It is stored whole, so fields keep their names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diagnosis::Blocker;
use crate::metrics::TestMetrics;
use crate::tree::Tree;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Insight {
    /// One for each function that was called directly, in the order of the unit.
    pub trees: Vec<Tree>,
    /// Those with the most objectives behind them come first.
    pub blockers: Vec<Blocker>,
    /// In the order of time.
    pub timeline: Vec<Moment>,
    /// The generated tests and reproducers, by name.
    pub listings: BTreeMap<String, Listing>,
}

/// How far a search had got.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub seconds: f64,
    /// The objectives that had an input by then, which no native run had confirmed yet.
    pub reached: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The C function, with the comment before it.
    pub text: String,
    pub metrics: TestMetrics,
}
