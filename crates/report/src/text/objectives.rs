//! The objectives that no passing test covers, each with the reason.

use chaski_model::objective::{Cause, Location};
use chaski_model::record::{Justification, ObjectiveRecord, Outcome, UnitRecord};

use super::{explained, list};
use crate::{independence, proofs};

pub(super) fn unknown(units: &[UnitRecord], limit: usize) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Unknown { cause, reason } if objective.is_open() && !objective.interpreted => {
            let missing = independence::missing(objective).into_iter();
            let missing = String::from_iter(missing.map(|vector| format!("\nmissing: {vector}")));
            Some(format!("{}: {reason}{missing}", cause_name(*cause)))
        }
        _ => None,
    });
    list("Unknown", entries, limit)
}

pub(super) fn interpreted(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| {
        (objective.is_open() && objective.interpreted).then(String::new)
    });
    list("Interpreted by `chaski run`, but confirmed by no native run", entries, usize::MAX)
}

/// Apart are those that undefined behaviour alone cuts off, since a real program may get there.
pub(super) fn uncoverable(units: &[UnitRecord], behind_fault: bool, limit: usize) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Uncoverable(proof) if proof.behind_fault.is_some() == behind_fault => {
            Some(proofs::explanation(proof))
        }
        _ => None,
    });
    let heading =
        if behind_fault { "Uncoverable without undefined behaviour" } else { "Uncoverable" };
    list(heading, entries, limit)
}

pub(super) fn justified(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| objective.justification.as_ref().map(signed));
    list("Justified, and not proved", entries, usize::MAX)
}

pub(crate) fn signed(Justification { reason, author }: &Justification) -> String {
    format!("{} ({author})", reason.trim_end())
}

pub(super) fn on_fault_paths(units: &[UnitRecord]) -> String {
    let entries = entries(units, |objective| match &objective.outcome {
        Outcome::Covered { tests, on_fault_path: true } => Some(format!("by {}", tests.join(", "))),
        _ => None,
    });
    list("Covered only on the way to a fault", entries, usize::MAX)
}

pub(super) fn independence_pairs(units: &[UnitRecord]) -> String {
    let entries = units.iter().flat_map(|unit| {
        let mut last = None;
        let pairs = unit.objectives.iter().zip(independence::pairs(&unit.objectives));
        pairs.filter_map(move |(objective, pair)| {
            let lines = pair.iter().map(|it| Some(format!("{}: {}", it.any_test()?, it.vector)));
            let lines = lines.collect::<Option<Vec<_>>>()?.join("\n");
            // The halves of a masking pair have it twice.
            let is_new = last.replace((&objective.location, lines.clone()))
                != Some((&objective.location, lines.clone()));
            let entry = entry(&objective.location, &objective.function, &objective.criterion);
            (is_new && !lines.is_empty()).then(|| explained(&entry, &lines))
        })
    });
    list("Independence pairs", entries, usize::MAX)
}

pub(super) fn constant_conditions(units: &[UnitRecord]) -> String {
    let entries = units.iter().flat_map(|unit| &unit.constant_conditions).map(|it| {
        explained(
            &entry(&it.location, &it.function, &format!("{} is always {}", it.text, it.value)),
            "",
        )
    });
    list("Constant conditions, which are not counted", entries, usize::MAX)
}

fn entry(Location { file, line, column }: &Location, function: &str, text: &str) -> String {
    format!("{}:{line}:{column}: in {function}: {text}", file.display())
}

/// An entry for each objective that has an explanation.
fn entries(
    units: &[UnitRecord],
    explanation: impl Fn(&ObjectiveRecord) -> Option<String>,
) -> impl Iterator<Item = String> {
    units.iter().flat_map(|unit| &unit.objectives).filter_map(move |objective| {
        let explanation = explanation(objective)?;
        Some(explained(
            &entry(&objective.location, &objective.function, &objective.text),
            &explanation,
        ))
    })
}

pub(crate) fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::Solver => "solver",
        Cause::Explosion => "explosion",
        Cause::ObjectCreation => "object-creation",
        Cause::Environment => "environment",
        Cause::Unsupported => "unsupported",
        Cause::Budget => "budget",
    }
}
