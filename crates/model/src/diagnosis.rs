//! Why objectives are still unknown, and what to do about it.

use serde::{Deserialize, Serialize};

use crate::objective::Cause;

/// A place that the search did not get past.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    pub function: String,
    pub file: String,
    pub line: u32,
    /// What no run achieved, such as `crc(p) == 7 is true`.
    pub text: String,
    pub cause: Cause,
    pub reason: String,
    /// The metrics and events that show the cause, a sentence each.
    pub evidence: Vec<String>,
    /// The most promising first.
    pub remedies: Vec<Remedy>,
    /// The ids of the objectives behind it. Some may have been settled since.
    pub objectives: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remedy {
    /// What it does, and at what price.
    pub text: String,
    /// Words to add to `chaski gen`, unquoted.
    pub options: Vec<String>,
    /// Lines to add to chaski.toml.
    pub toml: String,
    /// Options to leave out of `chaski gen`, with their values, if it was given them.
    pub drop_options: Vec<String>,
    /// Dotted keys to take out of chaski.toml, if it has them.
    pub drop_keys: Vec<String>,
    /// It needs the file that defines this function, which a search does not know.
    pub needs_definition: Option<String>,
}
