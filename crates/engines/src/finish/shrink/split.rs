//! Takes apart an input whose calls each reach something, so that a test is about its last call.

use std::sync::Arc;

use chaski_exec::input::compact;
use chaski_exec::{Outcome, Runner, Variation};

use crate::board::Witness;
use crate::catalogue::Catalogue;
use crate::finish::select::Choice;
use crate::lab::QUICK_STEPS;

/// A choice for each call that is the first to fire some of the required labels.
pub fn split(catalogue: &Catalogue, runner: &mut Runner, choice: &Choice) -> Vec<Choice> {
    let whole = &choice.witness;
    let (mut parts, mut open) = (Vec::new(), choice.required.clone());
    let calls = if whole.outcome.is_clean() { whole.case.calls.len() } else { 0 };
    for length in 1..calls {
        let mut case = whole.case.clone();
        case.calls.truncate(length);
        compact(&mut case);
        let run = runner.replay(&case, 2 * whole.steps + QUICK_STEPS, Variation::Usual);
        let mut rank = catalogue.rank(&case);
        if run.depends_on_addresses {
            rank.grade = whole.rank.grade;
        }
        if run.outcome != Outcome::Returned
            || rank.grade > whole.rank.grade
            || !catalogue.is_allowed(&case)
        {
            continue;
        }
        let required: Vec<_> = open.extract_if(.., |label| runner.has_fired(&[*label])).collect();
        if !required.is_empty() {
            let labels = runner.labels().to_vec();
            let witness = Witness { case, outcome: run.outcome, labels, rank, steps: run.steps };
            parts.push(Choice { witness: Arc::new(witness), required, is_reproducer: false });
        }
    }
    if !open.is_empty() || parts.is_empty() {
        parts.push(Choice { witness: Arc::clone(whole), required: open, ..*choice });
    }
    parts
}
