//! The objectives that no passing test covers, each with the reason.

use chaski_model::objective::{Cause, Location};
use chaski_model::record::{ObjectiveRecord, Outcome, UnitRecord};

use super::{explained, list};

pub(super) fn unknown(units: &[UnitRecord], limit: usize) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Unknown { cause, reason } if !objective.interpreted => {
            Some(format!("{}: {reason}", name(*cause)))
        }
        _ => None,
    });
    list("Unknown", entries, limit)
}

pub(super) fn interpreted(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| {
        let is_unknown = matches!(objective.outcome, Outcome::Unknown { .. });
        (is_unknown && objective.interpreted).then(String::new)
    });
    list("Interpreted by `chaski run`, but confirmed by no native run", entries, usize::MAX)
}

pub(super) fn uncoverable(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Uncoverable { reason, behind_fault: false } => Some(reason.clone()),
        Outcome::Uncoverable { reason, .. } => Some(format!("behind a fault: {reason}")),
        _ => None,
    });
    list("Uncoverable", entries, usize::MAX)
}

pub(super) fn on_fault_paths(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Covered { tests, on_fault_path: true } => Some(format!("by {}", tests.join(", "))),
        _ => None,
    });
    list("Covered only on the way to a fault", entries, usize::MAX)
}

/// An entry for each objective that has an explanation.
fn entries(
    units: &[UnitRecord],
    explanation: impl Fn(&ObjectiveRecord) -> Option<String>,
) -> impl Iterator<Item = String> {
    units.iter().flat_map(|unit| &unit.objectives).filter_map(move |objective| {
        let explanation = explanation(objective)?;
        let ObjectiveRecord { function, text, .. } = objective;
        let Location { file, line, column } = &objective.location;
        let entry = format!("{}:{line}:{column}: in {function}: {text}", file.display());
        Some(explained(&entry, &explanation))
    })
}

fn name(cause: Cause) -> &'static str {
    match cause {
        Cause::Solver => "solver",
        Cause::Explosion => "explosion",
        Cause::ObjectCreation => "object-creation",
        Cause::Environment => "environment",
        Cause::Unsupported => "unsupported",
        Cause::Budget => "budget",
    }
}
