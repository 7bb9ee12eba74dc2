//! What is to be covered: labels, which engines see, and objectives, which users see.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::index_types;
use crate::proof::Proof;
use crate::unit::FunctionId;

index_types! {
    LabelId;
    ObjectiveId;
}

/// Lines and columns count from 1; a column of 0 is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// A predicate at a place. Its probe fires when a run gets there and the predicate holds.
#[derive(Clone, Debug)]
pub struct Label {
    pub function: FunctionId,
    /// Names the same label in every preprocessed text that includes the unit.
    pub key: String,
    /// For a label of MC/DC, the values that it asks of the decision's conditions. Otherwise empty.
    pub vector: String,
    /// The decision's outcome with those values, if they settle it.
    pub outcome: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Objective {
    /// Survives edits elsewhere in the file.
    pub id: String,
    /// The name of the criterion that asks for it, such as `branch`.
    pub criterion: String,
    pub function: FunctionId,
    pub location: Location,
    /// What is asked, such as `x > 0 is true`.
    pub text: String,
    /// The piece of source that `text` starts with, such as `x > 0`; empty if there is none.
    pub subject: String,
    /// It is met once every label of any one of these sets has fired, in whichever tests.
    pub met_by: Vec<Vec<LabelId>>,
    /// Whether reports show the vectors of its labels, which other criteria may share.
    pub shows_vectors: bool,
    /// There are more ways to meet it than `met_by` lists, so it cannot be proved uncoverable.
    pub is_cut_short: bool,
}

/// A condition that has one value only, and so no objectives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConstantCondition {
    pub function: String,
    pub location: Location,
    pub text: String,
    pub value: bool,
}

impl Objective {
    /// Its labels, each once, in the order of `met_by`. Records name a label by its place here.
    pub fn labels(&self) -> Vec<LabelId> {
        let mut seen = BTreeSet::new();
        self.met_by.iter().flatten().copied().filter(|label| seen.insert(*label)).collect()
    }

    /// The first set of labels that has fired in full.
    pub fn witness(&self, fired: impl Fn(LabelId) -> bool) -> Option<&[LabelId]> {
        self.met_by.iter().map(Vec::as_slice).find(|set| set.iter().all(|label| fired(*label)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Native runs have fired its labels.
    Covered,
    Uncoverable(Proof),
    Unknown {
        cause: Cause,
        reason: String,
    },
}

/// Why an objective is still unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Solver,
    Explosion,
    ObjectCreation,
    Environment,
    Unsupported,
    /// Hardly tried.
    Budget,
}
