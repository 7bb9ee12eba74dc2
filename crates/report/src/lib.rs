//! Results as JSON and as text. It knows nothing of engines.

mod independence;
mod json;
mod printable;
mod proofs;
mod properties;
mod reach;
mod snippet;
mod tally;
#[cfg(test)]
mod tests;
mod text;

pub use json::json;
pub use printable::{printable, printable_lines};
pub use proofs::warnings;
pub use properties::{Checked, CheckedProperty, CheckedUnit, PropertyKind, Refutation, Verdict};
pub use reach::{Answer, Reach, Witness};
pub use snippet::snippet;
pub use tally::Tally;
pub use text::{Commands, proof_summary, summary, text};
