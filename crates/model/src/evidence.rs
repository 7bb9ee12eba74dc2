//! Which tests fired which labels of an objective. Generated and replayed tests add up here.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// One of the labels of an objective.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// As [`crate::objective::Label::vector`].
    pub vector: String,
    /// The generated test that fired it.
    pub test: Option<String>,
}

/// What a program of the user's own suite has fired in one source file, in all its runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub name: String,
    /// For each function that it entered, objectives by id, each with the place of a fired label
    /// among [`crate::objective::Objective::labels`].
    pub fired: BTreeMap<String, BTreeSet<(String, u32)>>,
}
