//! The rules that SARIF results refer to.

use chaski_model::fault::FaultKind;
use serde_json::{Value, json};

/// Those that matter most come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rule {
    Fault(FaultKind),
    DeadCode,
    BehindFault,
    ExcludedByPrecondition,
    Unknown,
}

impl Rule {
    pub fn id(self) -> String {
        match self {
            Self::Fault(kind) => json!(kind).as_str().unwrap_or_default().into(),
            Self::DeadCode => "dead-code".into(),
            Self::BehindFault => "behind-fault".into(),
            Self::ExcludedByPrecondition => "excluded-by-precondition".into(),
            Self::Unknown => "unknown-objective".into(),
        }
    }

    pub fn descriptor(self) -> Value {
        let (short, full, help) = match self {
            Self::Fault(kind) => (
                &*title(kind),
                "An input leads to this fault. It is an error if it rests on no guess about inputs.",
                "Run the reproducer. If its input cannot occur, state the precondition in chaski.toml.",
            ),
            Self::DeadCode => (
                "Proved unreachable",
                "No calls of the unit get here, with the flags and the target that it was given.",
                "Check whether a condition is wrong, or whether another configuration needs the code.",
            ),
            Self::BehindFault => (
                "Reachable only after undefined behaviour",
                "The proof that no test gets here rests on a fault not happening. The code is not dead.",
                "Mend the fault that the message names.",
            ),
            Self::ExcludedByPrecondition => (
                "Excluded by a precondition",
                "No call that keeps the stated preconditions gets here.",
                "Check that the callers keep the preconditions that the message names.",
            ),
            Self::Unknown => (
                "Neither covered nor proved uncoverable",
                "No test meets this objective, and there is no proof that none can.",
                "`chaski explain FILE:LINE` gives the cause and a remedy.",
            ),
        };
        let is_fault = matches!(self, Self::Fault(_));
        json!({
            "id": self.id(),
            "shortDescription": {"text": short},
            "fullDescription": {"text": full},
            "help": {"text": help},
            "defaultConfiguration": {"level": if is_fault { "error" } else { "note" }},
            "properties": {"tags": [if is_fault { "correctness" } else { "coverage" }]},
        })
    }
}

pub(super) fn title(kind: FaultKind) -> String {
    let (first, rest) = kind.describe().split_at(1);
    first.to_uppercase() + rest
}
