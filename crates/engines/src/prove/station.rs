//! The prover as one of the scheduler's engines, at work on the labels that resist the others.

use std::sync::Arc;

use chaski_ir::FuncId;
use chaski_model::case::TestCase;
use chaski_model::unit::FunctionId;

use super::Proofs;
use super::deduce::Attempts;
use crate::lab::Lab;
use crate::ranges::Event;
use crate::searcher::{Prospect, Searcher};

pub(crate) struct Deducer {
    /// For the function and, if it is a template, for its other instances.
    attempts: Vec<(FuncId, Attempts)>,
    found: Proofs,
}

impl Deducer {
    pub fn new(lab: &Lab, function: FunctionId) -> Self {
        let attempts = lab.prover.zip(lab.program.body(function)).and_then(|(prover, body)| {
            let others = prover
                .labels
                .get(&body)?
                .iter()
                .filter_map(|label| prover.shared.get(label))
                .flatten();
            let holders =
                std::collections::BTreeSet::from_iter(others.copied().chain([body])).into_iter();
            let attempts = holders.filter_map(|id| {
                let events = prover.labels.get(&id)?.iter().map(|label| Event::Label(*label));
                Some((id, Attempts::new(prover, id, events.collect())))
            });
            Some(attempts.collect())
        });
        Self { attempts: attempts.unwrap_or_default(), found: Proofs::default() }
    }
}

impl Searcher for Deducer {
    fn work(&mut self, lab: &mut Lab, _: Vec<Arc<TestCase>>) -> Prospect {
        let open = self.attempts.iter_mut().filter(|it| it.1.next_stage().is_some());
        let Some(((id, attempts), prover)) =
            open.min_by_key(|it| it.1.next_stage()).zip(lab.prover)
        else {
            return Prospect::Nothing;
        };
        let is_wanted =
            |event: Event| event.label().is_some_and(|it| lab.standings.wants_proof(it));
        let proofs = attempts.work(prover, &mut lab.desk, is_wanted);
        let labels = Vec::from_iter(proofs.iter().filter_map(|it| it.0.label()));
        self.found.extend(proofs.into_iter().map(|(event, proof)| ((*id, event), proof)));
        lab.finds
            .proofs
            .extend(prover.of_labels(&self.found).into_iter().filter(|it| labels.contains(&it.0)));
        if self.attempts.iter().any(|it| it.1.next_stage().is_some()) {
            Prospect::Routine
        } else {
            Prospect::Nothing
        }
    }
}
