//! An explanation for programs.

use chaski_model::record::{ObjectiveRecord, Outcome};
use serde_json::{Value, json};

use super::{Asked, Explanation, Ranked};
use crate::json::{FORMAT, safe_to_print};
use crate::proofs::ProofJson;

impl Explanation<'_> {
    /// With at most `limit` blockers.
    pub fn to_json(&self, limit: usize) -> String {
        let blockers =
            Vec::from_iter(self.blockers.iter().take(limit).map(|it| self.blocker_json(it)));
        let mut document = json!({"format": FORMAT, "blockers": blockers});
        if let Some(objectives) = &self.objectives {
            document["objectives"] = objectives.iter().map(asked).collect();
        }
        safe_to_print(&document)
    }

    fn blocker_json(&self, ranked @ Ranked { rank, unit, blocker, behind }: &Ranked) -> Value {
        json!({
            "rank": rank,
            "unit": unit.provenance.source.to_string_lossy(),
            "function": blocker.function,
            "file": blocker.file,
            "line": blocker.line,
            "text": blocker.text,
            "cause": blocker.cause,
            "reason": blocker.reason,
            "evidence": self.evidence(ranked),
            "remedies": self.remedies(ranked),
            "objectives": Vec::from_iter(behind.iter().map(|it| named(it))),
        })
    }
}

fn named(
    ObjectiveRecord { id, criterion, function, location, text, .. }: &ObjectiveRecord,
) -> Value {
    json!({
        "id": id,
        "criterion": criterion,
        "function": function,
        "file": location.file.to_string_lossy(),
        "line": location.line,
        "column": location.column,
        "text": text,
    })
}

fn asked(Asked { objective, rank }: &Asked) -> Value {
    let (status, details) = match &objective.outcome {
        Outcome::Covered { tests, on_fault_path } => {
            ("covered", json!({"tests": tests, "on_fault_path": on_fault_path}))
        }
        Outcome::Uncoverable(proof) => ("uncoverable", json!(ProofJson::from(proof))),
        _ if objective.justification.is_some() => ("justified", json!(objective.justification)),
        Outcome::Unknown { cause, reason } => {
            ("unknown", json!({"cause": cause, "reason": reason, "blocker": rank}))
        }
    };
    let mut entry = named(objective);
    entry["status"] = status.into();
    for (key, value) in details.as_object().into_iter().flatten() {
        entry[key] = value.clone();
    }
    entry
}
