//! Proves what cannot happen: by abstract interpretation first, and by a solver where that fails.
//!
//! docs/proofs.md says what a proof promises.

mod campaign;
mod deduce;
mod hazards;
mod induction;
mod query;
mod reasons;
mod station;
mod verdicts;

use std::collections::BTreeMap;

pub use campaign::{objectives, properties};
use chaski_ir::{FuncId, Kind, Module};
use chaski_model::objective::LabelId;
use chaski_model::proof::{Method, Proof};
use chaski_model::unit::{FunctionId, Unit};
pub(crate) use station::Deducer;
pub(crate) use verdicts::proof_of;

use crate::flow::World;
use crate::ranges::{Analysis, Event, Mode, Obstacle, ObstacleKind};

pub(crate) struct Prover<'m> {
    pub world: World<'m>,
    /// Each takes more for granted than those before it, and a proof uses the first that will do.
    analyses: Vec<Analysis>,
    /// Those that the IR of each known function holds, and no other code.
    labels: BTreeMap<FuncId, Vec<LabelId>>,
    wording: reasons::Wording,
}

/// Whether a solver may yet show that a label is dead even without the help of a fault.
pub(crate) fn is_improvable(proof: &Proof) -> bool {
    proof.behind_fault.is_some() && proof.method == Method::AbstractInterpretation
}

impl<'m> Prover<'m> {
    /// Gives nothing if it `must_stop` first.
    pub fn new(
        unit: &'m Unit,
        module: &'m Module,
        entries: &[FunctionId],
        jobs: usize,
        must_stop: &(dyn Fn() -> bool + Sync),
    ) -> Option<Self> {
        let world = World::new(unit, module, entries);
        let modes =
            [false, true].into_iter().filter(|it| !it || !unit.caveats.preconditions.is_empty());
        let modes = modes.flat_map(|preconditions| {
            [false, true].map(|no_faults| Mode { no_faults, preconditions })
        });
        let analyses = crate::parallel::map(
            &Vec::from_iter(modes),
            jobs,
            || (),
            |(), mode| Analysis::of(&world, *mode, must_stop),
        );
        let labels = world.known().map(|(id, body)| {
            let labels = body.instructions().filter_map(|(_, it)| match it.kind {
                Kind::Label { label, .. } => Some(label),
                _ => None,
            });
            (id, Vec::from_iter(std::collections::BTreeSet::from_iter(labels)))
        });
        let labels = labels.collect();
        Some(Self {
            analyses: analyses.into_iter().collect::<Option<_>>()?,
            labels,
            wording: reasons::Wording::new(unit),
            world,
        })
    }

    fn boldest(&self) -> &Analysis {
        &self.analyses[self.analyses.len() - 1]
    }

    pub fn labels_in(&self, function: FuncId) -> &[LabelId] {
        self.labels.get(&function).map_or(&[], Vec::as_slice)
    }

    /// All that needs no solver.
    pub fn cheap_proofs(&self) -> BTreeMap<LabelId, Proof> {
        let labels = self.labels.iter().flat_map(|(id, labels)| labels.iter().map(|it| (*id, *it)));
        let proofs = labels
            .filter_map(|(id, label)| Some((label, self.by_ranges(id, Event::Label(label))?)));
        let switched_off = self.world.unit.caveats.switched_off.iter().map(|(label, reason)| {
            (
                *label,
                Proof {
                    reason: reason.clone(),
                    method: Method::Constants,
                    behind_fault: None,
                    assumptions: Vec::new(),
                },
            )
        });
        proofs.chain(switched_off).collect()
    }

    /// The analyses that a proof of this event may use. That a fault does not happen is never
    /// claimed of runs that have had another.
    fn analyses_for(&self, event: Event) -> impl Iterator<Item = (usize, &Analysis)> {
        self.analyses
            .iter()
            .enumerate()
            .filter(move |it| it.1.mode.no_faults || matches!(event, Event::Label(_)))
    }

    fn by_ranges(&self, function: FuncId, event: Event) -> Option<Proof> {
        self.analyses_for(event).find_map(|(_, analysis)| {
            let obstacle = match (&analysis.functions[function], event) {
                (None, _) => Some(Obstacle {
                    kind: ObstacleKind::Uncalled,
                    fault: self.fault_before_calls(analysis, function),
                }),
                (Some(facts), _) if facts.events.contains(&event) => return None,
                (Some(facts), Event::Label(label)) => Some(*facts.obstacles.get(&label)?),
                (Some(_), Event::Fault(_)) => None,
            };
            let reason = self.explain_obstacle(function, event, obstacle);
            self.proof(
                analysis.mode,
                (function, event),
                reason,
                Method::AbstractInterpretation,
                obstacle.and_then(|it| it.fault),
            )
        })
    }
}
