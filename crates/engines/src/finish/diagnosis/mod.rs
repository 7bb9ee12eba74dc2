//! Says why objectives are still unknown, and what to do about it.
//!
//! Each objective lies behind a gate that no run got past. Each gate gets a verdict, and becomes a
//! blocker with the objectives behind it.

mod causes;
mod evidence;
mod frontier;
mod memory;
mod progress;
mod remedies;
mod scene;
mod signs;
mod slice;
mod stops;
mod supplier;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chaski_ir::{FuncId, Kind, Position};
use chaski_model::IndexVec;
use chaski_model::cxx::plain_name;
use chaski_model::diagnosis::{Blocker, Remedy};
use chaski_model::objective::{Cause, LabelId, Location, Objective, ObjectiveId, Status};
use chaski_model::types::Home;
use chaski_model::unit::FunctionId;

use crate::board::Spoiler;
use evidence::figure;
use frontier::{Frontier, Gate};
use progress::Spot;
pub(super) use scene::Scene;

struct Verdict {
    cause: Cause,
    reason: String,
    evidence: Vec<String>,
    remedies: Vec<Remedy>,
}

impl Verdict {
    fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), evidence: Vec::new(), remedies: Vec::new() }
    }

    fn because(mut self, fact: impl Into<String>) -> Self {
        self.evidence.push(fact.into());
        self
    }

    fn remedy(self, remedy: Option<Remedy>) -> Self {
        self.remedies(remedy)
    }

    fn remedies(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.remedies.extend(remedies);
        self
    }
}

/// Gives every objective that has no status an unknown one, and ranks the blockers of all that are
/// unknown. One that is unknown already keeps its cause, and is a blocker of its own.
pub(super) fn diagnose<'a>(
    scene: impl FnOnce() -> Scene<'a>,
    statuses: IndexVec<ObjectiveId, Option<Status>>,
    has_fired: impl Fn(LabelId) -> bool,
) -> (IndexVec<ObjectiveId, Status>, Vec<Blocker>) {
    let is_settled = |it: &Option<_>| matches!(it, Some(Status::Covered | Status::Uncoverable(_)));
    if statuses.iter().all(is_settled) {
        return (statuses.into_iter().flatten().collect(), Vec::new());
    }
    let scene = &scene();
    let (objectives, frontier) = (&scene.program.unit().objectives, Frontier::new(scene));
    let (mut groups, mut roots) = (BTreeMap::<Gate, Vec<ObjectiveId>>::new(), BTreeMap::new());
    let mut loners = Vec::new();
    let mut statuses = IndexVec::from_iter(statuses.into_iter_enumerated().map(|(id, status)| {
        let missing = || missing_labels(scene, &objectives[id], &has_fired);
        let status = status.or_else(|| beyond_tests(scene, &objectives[id])).unwrap_or_else(|| {
            let Some(gate) = missing().find_map(|label| frontier.gate_of(scene, label)) else {
                return without_gate(&objectives[id]);
            };
            let root = *roots.entry(gate).or_insert_with(|| frontier.root_of(scene, gate));
            groups.entry(root).or_default().push(id);
            // It stands in until the gate has its verdict.
            Status::Covered
        });
        if let Status::Unknown { cause, reason } = &status {
            loners.push(scene.loner(&objectives[id], Verdict::new(*cause, reason)));
        }
        status
    }));
    let mut blockers = Vec::new();
    for (gate, behind) in groups {
        let members = Vec::from_iter(behind.iter().map(|id| &objectives[*id]));
        let labels = scene.labels_at(gate, &has_fired);
        let is_at_gate =
            |it: &Objective| it.met_by.iter().flatten().any(|label| labels.contains(label));
        let blocker = scene.blocker(
            gate,
            &labels,
            members.iter().copied().find(|it| is_at_gate(it)),
            &members,
        );
        for (id, member) in behind.into_iter().zip(members) {
            let Blocker { function, line, reason, .. } = &blocker;
            let reason = match gate {
                Gate::Branch(_) | Gate::Stop(_) if !is_at_gate(member) => {
                    format!("behind line {line} of `{function}`: {reason}")
                }
                _ => reason.clone(),
            };
            statuses[id] = Status::Unknown { cause: blocker.cause, reason };
        }
        blockers.push(blocker);
    }
    blockers.extend(loners);
    blockers.sort_by_key(|it| Reverse(it.objectives.len()));
    (statuses, blockers)
}

/// Of the way to meet an objective that lacks the fewest, among those that no proof rules out.
fn missing_labels(
    scene: &Scene,
    objective: &Objective,
    has_fired: impl Fn(LabelId) -> bool + Copy,
) -> impl Iterator<Item = LabelId> {
    let missing =
        move |set: &Vec<LabelId>| Vec::from_iter(set.iter().copied().filter(|it| !has_fired(*it)));
    let is_dead =
        |set: &[LabelId]| set.iter().any(|it| scene.board.standings.proofs.contains_key(it));
    objective
        .met_by
        .iter()
        .map(missing)
        .min_by_key(|set| (is_dead(set), set.len()))
        .into_iter()
        .flatten()
}

/// For a function of C++ that no run has entered, and that no test can call.
fn beyond_tests(scene: &Scene, objective: &Objective) -> Option<Status> {
    let unit = scene.program.unit();
    let cxx = unit.cxx.as_ref()?;
    let own = &unit.functions[objective.function];
    let is_its = |id: FunctionId| plain_name(&unit.functions[id].name) == plain_name(&own.name);
    let is_template = cxx.templated.contains(&objective.function);
    let of_instance =
        || cxx.uncallable.iter().find(|it| is_template && is_its(*it.0)).map(|it| it.1.clone());
    let unused = || {
        let reason = match is_template {
            true => "the unit has no instance of this template; instantiate it in the source",
            false => "no test can call it, and nothing in the unit does",
        };
        (own.thunk.is_none() && !cxx.instances.contains_key(&objective.function))
            .then(|| reason.to_owned())
    };
    let unmade = || {
        let shapes = scene.program.shapes();
        let mut needed =
            shapes.object_parameters(objective.function).filter(|it| own.parameters[it.1].nonnull);
        let (_, position) =
            needed.find(|it| own.thunk.is_some() && shapes.makers(*it).is_empty())?;
        let name = unit.types[unit.types.pointee(own.parameters[position].ty)?].name.as_ref()?;
        Some((
            Cause::ObjectCreation,
            format!(
                "no public constructor or factory that is defined here gives a `{name}`; link the file that has one"
            ),
        ))
    };
    let unsupported =
        cxx.uncallable.get(&objective.function).cloned().or_else(of_instance).or_else(unused);
    let (cause, reason) = unsupported.map(|it| (Cause::Unsupported, it)).or_else(unmade)?;
    let mut labels = unit.labels.iter_enumerated().filter(|it| it.1.function == objective.function);
    labels
        .all(|(label, _)| {
            scene.board.standings.is_open(label)
                || scene.board.standings.proofs.contains_key(&label)
        })
        .then_some(Status::Unknown { cause, reason })
}

fn without_gate(objective: &Objective) -> Status {
    let (cause, reason) = match objective.met_by.is_empty() {
        true => (
            Cause::Unsupported,
            "that is beyond the limit of this criterion; split the decision or the function",
        ),
        false => (
            Cause::Solver,
            "no way to it was found in the compiled code; it may be dead, but that is not proved",
        ),
    };
    Status::Unknown { cause, reason: reason.to_owned() }
}

impl Scene<'_> {
    /// The labels that would fire as soon as a gate opened.
    fn labels_at(&self, gate: Gate, has_fired: impl Fn(LabelId) -> bool) -> Vec<LabelId> {
        match gate {
            Gate::Branch(spot) => self.labels_behind(spot),
            Gate::Predicate(spot) => {
                self.predicates(spot).map(|it| it.0).filter(|it| !has_fired(*it)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn predicates(&self, (id, at): Spot) -> impl Iterator<Item = (LabelId, chaski_ir::Value)> {
        self.function(id).blocks[at].instructions.iter().filter_map(|it| match it.kind {
            Kind::Label { label, predicate } => Some((label, predicate?)),
            _ => None,
        })
    }

    /// `first` is the objective that stands at the gate, if one does.
    fn blocker(
        &self,
        gate: Gate,
        labels: &[LabelId],
        first: Option<&Objective>,
        behind: &[&Objective],
    ) -> Blocker {
        let block = |(id, at): Spot| &self.function(id).blocks[at];
        let start = |id| self.declared(id).map(|it| it.location.clone()).unwrap_or_default();
        let (id, location, text, verdict) = match gate {
            Gate::Branch(spot) => {
                let verdict =
                    self.judge_condition(spot, block(spot).terminator.own_operands(), labels, true);
                (
                    spot.0,
                    self.place(spot.0, block(spot).position),
                    "a branch goes the other way".to_owned(),
                    verdict,
                )
            }
            Gate::Predicate(spot) => {
                let open = self.predicates(spot).filter(|it| labels.contains(&it.0));
                let verdict =
                    self.judge_condition(spot, &Vec::from_iter(open.map(|it| it.1)), labels, false);
                (spot.0, behind[0].location.clone(), behind[0].text.clone(), verdict)
            }
            Gate::Call(id) => {
                (id, start(id), format!("{} is called", self.name(id)), self.judge_call(id))
            }
            Gate::Stop(spot) => {
                let last = block(spot)
                    .instructions
                    .iter()
                    .rfind(|it| matches!(it.kind, Kind::Call { .. }));
                let position = last.and_then(|it| it.position).or(block(spot).position);
                (
                    spot.0,
                    self.place(spot.0, position),
                    "a run gets past this line".to_owned(),
                    self.judge_stop(spot.0),
                )
            }
            Gate::Spoiled(id, spoiler) => {
                let (location, text) = match Spoiler::site(spoiler) {
                    Some(site) => (
                        self.as_user_spells(id, self.program.location(site)),
                        "a run gets past this line".to_owned(),
                    ),
                    None => (behind[0].location.clone(), behind[0].text.clone()),
                };
                (id, location, text, self.judge_spoiled(id, spoiler))
            }
        };
        let (location, text) =
            first.map_or((location, text), |it| (it.location.clone(), it.text.clone()));
        verdict.into_blocker(self.name(id), &location, text, behind)
    }

    fn loner(&self, objective: &Objective, mut verdict: Verdict) -> Blocker {
        let function = &self.program.unit().functions[objective.function].name;
        if let (Cause::Budget, Some(id)) = (verdict.cause, self.program.body(objective.function)) {
            verdict.remedies = self.more_search(id);
        }
        verdict.into_blocker(function, &objective.location, objective.text.clone(), &[objective])
    }

    fn place(&self, id: FuncId, position: Option<Position>) -> Location {
        let files = &self.program.module().files;
        let location =
            position.map(|it| Location { file: files[it.file].clone(), line: it.line, column: 0 });
        let start = || self.declared(id).map(|it| it.location.clone());
        self.as_user_spells(id, location.or_else(start).unwrap_or_default())
    }

    /// The IR has absolute paths.
    fn as_user_spells(&self, id: FuncId, mut location: Location) -> Location {
        let own = self.declared(id).filter(|it| it.is_defined && it.home != Home::SystemHeader);
        if let Some(own) =
            own.filter(|it| it.location.file.file_name() == location.file.file_name())
        {
            location.file.clone_from(&own.location.file);
        }
        location
    }
}

impl Verdict {
    fn into_blocker(
        self,
        function: &str,
        location: &Location,
        text: String,
        behind: &[&Objective],
    ) -> Blocker {
        let Self { cause, reason, evidence, mut remedies } = self;
        if remedies.is_empty() {
            let text =
                "If you find that these objectives need no test, record why with `chaski justify`";
            remedies.push(remedies::advice(text.to_owned()));
        }
        Blocker {
            function: function.to_owned(),
            file: location.file.to_string_lossy().into_owned(),
            line: location.line,
            text,
            cause,
            reason,
            evidence,
            remedies,
            objectives: behind.iter().map(|it| it.id.clone()).collect(),
        }
    }
}
