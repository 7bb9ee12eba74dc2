//! Proves what cannot happen: by abstract interpretation first, and by a solver where that fails.
//!
//! docs/proofs.md says what a proof promises.

mod campaign;
mod deduce;
mod hazards;
mod induction;
mod query;
mod reasons;
mod shifts;
mod station;
mod verdicts;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use campaign::{objectives, properties};
use chaski_ir::{FuncId, Kind, Module};
use chaski_model::objective::LabelId;
use chaski_model::proof::{Method, Proof};
use chaski_model::unit::{FunctionId, Unit};
use chaski_solve::Terms;
pub(crate) use query::{Finding, Session};
pub(crate) use station::Deducer;
pub(crate) use verdicts::verdict_on;

use crate::encode::{Encoding, Plan};
use crate::flow::World;
use crate::ranges::{Analysis, Event, Mode, Obstacle, ObstacleKind};

type Proofs = rustc_hash::FxHashMap<(FuncId, Event), Proof>;

pub(crate) struct Prover<'m> {
    pub world: World<'m>,
    /// Each takes more for granted than those before it, and a proof uses the first that will do.
    analyses: Vec<Analysis>,
    /// The last of those again, but with shifts that wrap. Few units need it.
    with_wrapping_shifts: OnceLock<Analysis>,
    shifts_that_may_wrap: Vec<(FuncId, Option<chaski_ir::Position>)>,
    /// Those that the IR of each known function holds, and no other code.
    labels: BTreeMap<FuncId, Vec<LabelId>>,
    /// The labels that several functions hold, as the instances of a template do, with all of those.
    shared: BTreeMap<LabelId, Vec<FuncId>>,
    wording: reasons::Wording,
}

/// Whether a solver may yet show that a label is dead even without the help of a fault.
pub(crate) fn is_improvable(proof: &Proof) -> bool {
    proof.behind_fault.is_some() && proof.method == Method::AbstractInterpretation
}

/// What needs no analysis at all.
pub(crate) fn constant_proofs(unit: &Unit) -> BTreeMap<LabelId, Proof> {
    let proof = |reason: &String| Proof {
        reason: reason.clone(),
        method: Method::Constants,
        behind_fault: None,
        assumptions: Vec::new(),
    };
    unit.caveats.switched_off.iter().map(|(label, reason)| (*label, proof(reason))).collect()
}

fn failures_of_preconditions(unit: &Unit) -> impl Iterator<Item = (LabelId, Proof)> {
    let proof = |precondition: &String| Proof {
        reason: "it is the failure of an assertion that states a precondition".to_owned(),
        method: Method::Constants,
        behind_fault: None,
        assumptions: vec![precondition.clone()],
    };
    unit.caveats.ruled_out.iter().map(move |(label, precondition)| (*label, proof(precondition)))
}

fn shared_labels(module: &Module) -> BTreeMap<LabelId, Vec<FuncId>> {
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for (id, function) in module.functions.iter_enumerated() {
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            if let Kind::Label { label, .. } = instruction.kind {
                let all = holders.entry(label).or_default();
                all.extend((all.last() != Some(&id)).then_some(id));
            }
        }
    }
    holders.retain(|_, all| all.len() > 1);
    holders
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
            [false, true].map(|no_faults| Mode { no_faults, wraps_shifts: false, preconditions })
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
        let analyses: Vec<_> = analyses.into_iter().collect::<Option<_>>()?;
        Some(Self {
            shifts_that_may_wrap: shifts::that_may_wrap(&world, analyses.last()?),
            analyses,
            with_wrapping_shifts: OnceLock::new(),
            labels,
            shared: shared_labels(module),
            wording: reasons::Wording::new(unit),
            world,
        })
    }

    pub fn boldest(&self) -> &Analysis {
        &self.analyses[self.analyses.len() - 1]
    }

    /// The index after the last stands for the analysis in which shifts wrap.
    fn analysis(&self, index: usize) -> &Analysis {
        self.analyses.get(index).unwrap_or_else(|| self.with_wrapping_shifts())
    }

    pub fn labels_in(&self, function: FuncId) -> &[LabelId] {
        self.labels.get(&function).map_or(&[], Vec::as_slice)
    }

    /// What propagation alone shows of the integer parameters of the function that a label is in.
    pub fn ranges(&self, label: LabelId) -> Option<Vec<(String, i128, i128)>> {
        let (unit, mut terms) = (self.world.unit, Terms::new());
        let (&id, _) = self.labels.iter().find(|it| it.1.contains(&label))?;
        let plan = Plan { unfolded: Some(1), inlining: 600, ..Plan::default() };
        let encoding = Encoding::of(&mut terms, &self.world, self.boldest(), id, plan);
        let (links, goal) =
            encoding.unite(&mut terms, encoding.goals.get(&(id, Event::Label(label)))?);
        let conditions = Vec::from_iter(links.iter().map(|link| link.term).chain([goal]));
        let values = chaski_solve::ranges(&terms, &conditions, &encoding.parameters)?;
        // The calling convention splits some structs, and then positions do not match.
        let parameters = &unit.functions[unit.labels[label].function].parameters;
        let is_plain = parameters.len() == values.len()
            && parameters.iter().all(|it| unit.types.record(it.ty).is_none());
        let ranges =
            parameters.iter().zip(values).filter(|it| is_plain && it.1.width() <= 64).filter_map(
                |(parameter, values)| {
                    let (low, high) = values.unsigned();
                    let (low, high) = if unit.types.signedness(parameter.ty)? {
                        values.signed()
                    } else {
                        (low as i128, high as i128)
                    };
                    Some((parameter.name.clone(), low, high))
                },
            );
        Some(ranges.collect())
    }

    /// All that needs no solver.
    pub fn cheap_proofs(&self) -> BTreeMap<LabelId, Proof> {
        let labels = self.labels.iter().flat_map(|(id, labels)| labels.iter().map(|it| (*id, *it)));
        let proofs = labels.filter_map(|(id, label)| {
            Some((
                label,
                self.everywhere(label, self.by_ranges(id, Event::Label(label))?, |_| None)?,
            ))
        });
        // A proof that assumes less comes later, and so prevails.
        let unit = self.world.unit;
        failures_of_preconditions(unit).chain(proofs).chain(constant_proofs(unit)).collect()
    }

    /// A proof for one function counts only if the label is dead in all that hold it, by ranges or by
    /// what has been `found`. It then assumes all that they do.
    fn everywhere(
        &self,
        label: LabelId,
        mut proof: Proof,
        found: impl Fn(FuncId) -> Option<Proof>,
    ) -> Option<Proof> {
        for &id in self.shared.get(&label).into_iter().flatten() {
            self.labels.get(&id)?;
            let other = found(id).or_else(|| self.by_ranges(id, Event::Label(label)))?;
            let assumptions = std::collections::BTreeSet::from_iter(
                proof.assumptions.iter().chain(&other.assumptions).cloned(),
            );
            let method = proof.method.max(other.method);
            let main = if other.behind_fault.is_some() { other } else { proof };
            proof = Proof { method, assumptions: assumptions.into_iter().collect(), ..main };
        }
        Some(proof)
    }

    /// The proofs of labels among those that a solver has found.
    fn of_labels(&self, found: &Proofs) -> Vec<(LabelId, Proof)> {
        let in_order = BTreeMap::from_iter(
            found.iter().filter_map(|((id, event), proof)| Some(((event.label()?, *id), proof))),
        );
        let proofs = in_order.into_iter().filter_map(|((label, _), proof)| {
            Some((
                label,
                self.everywhere(label, proof.clone(), |id| {
                    found.get(&(id, Event::Label(label))).cloned()
                })?,
            ))
        });
        proofs.collect()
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
            let fault = obstacle.and_then(|it| it.fault);
            let proof = self.proof(
                analysis.mode,
                (function, event),
                reason,
                Method::AbstractInterpretation,
                fault,
            )?;
            Some(self.weigh_shifts(proof, function, || {
                let facts = self.with_wrapping_shifts().functions[function].as_ref();
                facts.is_none_or(|it| !it.events.contains(&event))
            }))
        })
    }
}
