//! From proofs about labels to proofs about objectives.

use chaski_model::objective::{LabelId, Objective, Status};
use chaski_model::proof::{Method, Proof};
use chaski_model::unit::Unit;

/// The status that the proofs about labels give an objective, if any.
pub fn verdict_on<'p>(
    unit: &Unit,
    objective: &Objective,
    proofs: impl Fn(LabelId) -> Option<&'p Proof>,
) -> Option<Status> {
    proof_of(unit, objective, proofs).map(super::shifts::status_of)
}

/// An objective is uncoverable if each way to meet it needs a label that cannot fire.
fn proof_of<'p>(
    unit: &Unit,
    objective: &Objective,
    proofs: impl Fn(LabelId) -> Option<&'p Proof>,
) -> Option<Proof> {
    if objective.is_cut_short {
        return None;
    }
    let blockers = objective.met_by.iter().map(|way| {
        let proved = way.iter().filter_map(|label| Some((*label, proofs(*label)?)));
        proved.min_by_key(|(_, it)| (it.behind_fault.is_some(), it.assumptions.len(), it.method))
    });
    let blockers: Vec<_> = blockers.collect::<Option<_>>()?;
    let reason = match (&blockers[..], &objective.met_by[..]) {
        ([], _) => {
            "the form of its decision leaves no pair of evaluations that could show it".into()
        }
        ([(_, proof)], [way]) if way.len() == 1 => proof.reason.clone(),
        ([(label, proof), ..], ways) => {
            let pairs = if ways.len() == 1 { "its only pair" } else { "each of its pairs" };
            match unit.labels[*label].vector.as_str() {
                "" => format!("{pairs} needs an evaluation that cannot occur: {}", proof.reason),
                vector => format!(
                    "{pairs} needs an evaluation that cannot occur, such as ({vector}): {}",
                    proof.reason
                ),
            }
        }
    };
    let is_template =
        unit.cxx.as_ref().is_some_and(|it| it.templated.contains(&objective.function));
    let reason = if is_template && !blockers.is_empty() {
        reason + ", in the instantiations seen"
    } else {
        reason
    };
    let mut assumptions = Vec::from_iter(blockers.iter().flat_map(|it| it.1.assumptions.clone()));
    assumptions.sort();
    assumptions.dedup();
    Some(Proof {
        reason,
        method: blockers.iter().map(|it| it.1.method).max().unwrap_or(Method::Constants),
        behind_fault: blockers.iter().find_map(|it| it.1.behind_fault.clone()),
        assumptions,
    })
}
