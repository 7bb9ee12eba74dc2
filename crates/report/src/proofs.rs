//! A proof in words and as JSON, and the warning for one that a test has overturned.

use std::borrow::Cow;

use chaski_model::fault::{Fault, FaultKind};
use chaski_model::objective::Location;
use chaski_model::proof::{Method, Proof};
use chaski_model::record::{ObjectiveRecord, Outcome, Results};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct ProofJson<'a> {
    reason: &'a str,
    behind_fault: bool,
    method: Method,
    assumptions: &'a [String],
    fault: Option<FaultJson<'a>>,
}

#[derive(Serialize)]
pub(crate) struct FaultJson<'a> {
    kind: FaultKind,
    file: Cow<'a, str>,
    line: u32,
    column: u32,
}

impl<'a> From<&'a Fault> for FaultJson<'a> {
    fn from(Fault { kind, location: at }: &'a Fault) -> Self {
        Self { kind: *kind, file: at.file.to_string_lossy(), line: at.line, column: at.column }
    }
}

impl<'a> From<&'a Proof> for ProofJson<'a> {
    fn from(Proof { reason, method, behind_fault, assumptions }: &'a Proof) -> Self {
        let fault = behind_fault.as_ref().map(FaultJson::from);
        Self { reason, behind_fault: fault.is_some(), method: *method, assumptions, fault }
    }
}

/// The reason and the method on one line, and then one for the fault and for each assumption.
pub(crate) fn explanation(proof: &Proof) -> String {
    let fault = proof.behind_fault.iter().map(|fault| format!("\nbehind: {}", placed(fault)));
    let assumptions = proof.assumptions.iter().map(|it| format!("\nassuming: {it}"));
    let lines = String::from_iter(fault.chain(assumptions));
    format!("{} (by {}){lines}", proof.reason, name(proof.method))
}

/// One for each objective that a test covers in spite of a proof. They are not yet safe to print.
pub fn warnings(results: &Results) -> Vec<String> {
    let overturned = results.units.iter().flat_map(|unit| &unit.objectives).filter_map(warning);
    overturned.chain(results.units.iter().flat_map(|unit| unit.lapsed.clone())).collect()
}

fn warning(objective: &ObjectiveRecord) -> Option<String> {
    let (proof, Outcome::Covered { tests, .. }) =
        (objective.overturned.as_ref()?, &objective.outcome)
    else {
        return None;
    };
    let Location { file, line, column } = &objective.location;
    let (file, text, tests) = (file.display(), &objective.text, tests.join(", "));
    let cause = match &proof.behind_fault {
        Some(fault) => format!("went through the {}", placed(fault)),
        None => "had undefined behaviour".into(),
    };
    Some(format!(
        "{file}:{line}:{column}: `{text}` was proved uncoverable ({}), yet {tests} covers it. Either \
         that run {cause}, called a static function, broke a precondition or was built with other \
         flags, or chaski has a defect.",
        proof.reason
    ))
}

pub(crate) fn placed(Fault { kind, location }: &Fault) -> String {
    format!("{} at {}:{}", kind.describe(), location.file.display(), location.line)
}

fn name(method: Method) -> &'static str {
    match method {
        Method::Constants => "constants",
        Method::AbstractInterpretation => "abstract interpretation",
        Method::Solver => "a solver",
        Method::Exhaustion => "exhaustion",
        Method::Induction => "induction",
    }
}
