//! Results as text, JSON, a page and the formats of other tools. It knows nothing of engines.

pub mod exchange;
pub mod explain;
pub mod html;
mod independence;
mod json;
pub mod paths;
mod printable;
mod proofs;
mod properties;
mod reach;
mod snippet;
mod tally;
#[cfg(test)]
mod tests;
mod text;

pub use json::{json, json_with_changes};
pub use printable::{printable, printable_lines};
pub use proofs::warnings;
pub use properties::{Checked, CheckedProperty, CheckedUnit, PropertyKind, Refutation, Verdict};
pub use reach::{Answer, Reach, Witness};
pub use snippet::snippet;
pub use tally::Tally;
pub use text::{Commands, proof_summary, summary, text};
