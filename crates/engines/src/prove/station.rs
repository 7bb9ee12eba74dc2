//! The prover as one of the scheduler's engines, at work on the labels that resist the others.

use std::sync::Arc;

use chaski_model::case::TestCase;
use chaski_model::unit::FunctionId;

use super::deduce::Attempts;
use crate::lab::Lab;
use crate::ranges::Event;
use crate::searcher::{Prospect, Searcher};

pub(crate) struct Deducer(Option<Attempts>);

impl Deducer {
    pub fn new(lab: &Lab, function: FunctionId) -> Self {
        Self(lab.prover.zip(lab.program.body(function)).and_then(|(prover, id)| {
            let events = prover.labels.get(&id)?.iter().map(|label| Event::Label(*label));
            Some(Attempts::new(prover, id, events.collect()))
        }))
    }
}

impl Searcher for Deducer {
    fn work(&mut self, lab: &mut Lab, _: Vec<Arc<TestCase>>) -> Prospect {
        let Some((attempts, prover)) = self.0.as_mut().zip(lab.prover) else {
            return Prospect::Nothing;
        };
        let is_wanted =
            |event: Event| event.label().is_some_and(|it| lab.standings.wants_proof(it));
        let proofs = attempts.work(prover, &mut lab.desk, is_wanted);
        lab.finds
            .proofs
            .extend(proofs.into_iter().filter_map(|(event, proof)| Some((event.label()?, proof))));
        if attempts.next_stage().is_some() { Prospect::Routine } else { Prospect::Nothing }
    }
}
