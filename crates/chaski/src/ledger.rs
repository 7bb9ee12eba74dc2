//! Joins a run with what its output folder holds from earlier ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chaski_model::evidence::{Replay, first_to_fire};
use chaski_model::findings::Progress;
use chaski_model::insight::Insight;
use chaski_model::objective::{Cause, LabelId};
use chaski_model::proof::Proof;
use chaski_model::record::{FaultRecord, Outcome, Premises, UnitRecord};
use chaski_model::unit::Unit;
use chaski_store::Store;

use crate::Error;
use crate::compiler::source_line;
use crate::shards::Harvest;

/// What a search of a unit starts from.
#[derive(Default)]
pub(crate) struct HeadStart {
    pub progress: Progress,
    /// Without what edits may have affected.
    pub replays: Vec<Replay>,
    /// The functions that replays have seen only as other flags make them.
    pub built_otherwise: BTreeSet<String>,
    /// What is known of the objectives that no edit has affected, by id.
    pub outcomes: BTreeMap<String, Outcome>,
    pub proofs: StoredProofs,
    pub last_search: LastSearch,
    /// What shards have found, which takes the place of a search.
    pub harvest: Option<Harvest>,
}

/// What only a search can tell. A run that need not search passes it on.
#[derive(Default)]
pub(crate) struct LastSearch {
    fingerprint: String,
    insight: Insight,
    unreproduced: Vec<FaultRecord>,
}

impl LastSearch {
    /// Completes a record that was made without a search. `outcomes` are the stored ones.
    pub fn add_to(self, record: &mut UnitRecord, outcomes: &BTreeMap<String, Outcome>) {
        let is_same = self.fingerprint == record.provenance.fingerprint;
        let unknown =
            record.objectives.iter_mut().filter(|it| matches!(it.outcome, Outcome::Unknown { .. }));
        for objective in unknown {
            objective.outcome = match outcomes.get(&objective.id) {
                Some(earlier @ Outcome::Unknown { .. }) if is_same => earlier.clone(),
                _ => not_searched_again(),
            };
        }
        record.insight = if is_same { self.insight } else { Insight::default() };
        let place = |it: &FaultRecord| (it.kind, it.location.clone());
        let known = Vec::from_iter(record.faults.iter().map(place));
        let faults = self.unreproduced.into_iter();
        record.faults.extend(faults.filter(|it| is_same && !known.contains(&place(it))));
    }
}

pub(crate) fn not_searched_again() -> Outcome {
    let reason = "an earlier search found no test; a larger budget or another --seed searches on";
    Outcome::Unknown { cause: Cause::Budget, reason: reason.into() }
}

#[derive(Default)]
pub(crate) struct StoredProofs {
    premises: Option<Premises>,
    by_id: BTreeMap<String, Proof>,
}

/// Their objectives come from chaski.toml too, so they may go while the source stays.
const CONFIGURED_CRITERIA: [&str; 2] = ["custom", "idc"];

impl HeadStart {
    pub fn read(
        store: &mut Store,
        earlier: &[UnitRecord],
        key: &Path,
        unit: &Unit,
    ) -> Result<Self, Error> {
        let record = earlier.iter().find(|record| record.provenance.key == key);
        let mut record = record.cloned().unwrap_or_default();
        let affected = record.follow_edits(&unit.outline);
        let mut progress = store.progress(key, unit).map_err(Error::input)?;
        progress.effort.retain(|function, _| !affected.contains(&unit.functions[*function].name));
        let built_otherwise = record.forget_other_builds(&unit.outline);
        let proofs = StoredProofs::of(&record);
        record.faults.retain(|fault| fault.test.is_none());
        let fingerprint = record.suite.map(|_| record.provenance.fingerprint).unwrap_or_default();
        let last_search =
            LastSearch { fingerprint, insight: record.insight, unreproduced: record.faults };
        let outcomes = record.objectives.into_iter().map(|it| (it.id, it.outcome)).collect();
        Ok(Self {
            progress,
            replays: record.replays,
            built_otherwise,
            outcomes,
            proofs,
            last_search,
            harvest: None,
        })
    }

    /// The labels of `unit` that a replay has fired.
    pub fn replayed(&self, unit: &Unit) -> BTreeSet<LabelId> {
        let fired = first_to_fire(&self.replays);
        let labels = unit.objectives.iter().flat_map(|objective| {
            let places = objective.labels().into_iter().zip(0..);
            places.filter(|(_, place)| fired.contains_key(&(&objective.id, *place)))
        });
        labels.map(|(label, _)| label).collect()
    }
}

impl StoredProofs {
    /// Without those of configured objectives, which can change while the premises stay.
    fn of(record: &UnitRecord) -> Self {
        let lasting =
            record.objectives.iter().filter(|it| !CONFIGURED_CRITERIA.contains(&&*it.criterion));
        let by_id = lasting.filter_map(|it| Some((it.id.clone(), it.proof()?.clone()))).collect();
        Self { premises: record.premises.clone(), by_id }
    }

    /// Gives a new record its premises, and the proofs that it lacks if theirs are the same.
    pub fn add_to(mut self, record: &mut UnitRecord, premises: impl FnOnce() -> Premises) {
        if self.by_id.is_empty() && record.objectives.iter().all(|it| it.proof().is_none()) {
            return;
        }
        record.premises = Some(premises());
        if record.premises == self.premises {
            for objective in record.objectives.iter_mut().filter(|it| it.proof().is_none()) {
                self.by_id.remove(&objective.id).into_iter().for_each(|it| objective.add_proof(it));
            }
        }
    }
}

/// The stored record of a unit as far as it is about the same code, for a run that writes no tests.
pub(crate) fn standing(mut record: UnitRecord, unit: &Unit, premises: &Premises) -> UnitRecord {
    // A record of the first release has no outline to compare. Another clang alone changes its
    // fingerprint, so a fault stays for as long as its line does.
    if record.outline.files.is_empty() && record.provenance.fingerprint != premises.fingerprint {
        record.objectives.clear();
        record.faults.retain(|fault| fault.source_line == source_line(&fault.location));
    }
    record.follow_edits(&unit.outline);
    record.forget_other_builds(&unit.outline);
    // Where other flags make other code of a function, its ids may mean other objectives.
    let built_otherwise = record.outline.edited(&unit.outline);
    record.objectives.retain(|it| !built_otherwise.contains(&it.function));
    record.constant_conditions.retain(|it| !built_otherwise.contains(&it.function));
    record.outline = unit.outline.clone();
    record.keep_proofs_for(Some(premises));
    record
}

/// Adds the objectives of `new`, which has no tests, and its proofs to a record of the same code.
pub(crate) fn add_proofs(record: &mut UnitRecord, new: &UnitRecord) {
    let found = BTreeMap::from_iter(new.objectives.iter().map(|it| (&it.id, it)));
    if record.suite.is_none() {
        (record.provenance, record.stats) = (new.provenance.clone(), new.stats);
    }
    drop_unconfigured(record, new);
    record.premises.clone_from(&new.premises);
    record.absorb(new.clone());
    record.settle();
    for objective in &mut record.objectives {
        let Some(new) = found.get(&objective.id) else { continue };
        let is_configured = CONFIGURED_CRITERIA.contains(&&*objective.criterion);
        match (&objective.outcome, &new.outcome) {
            (_, Outcome::Uncoverable(proof)) => objective.add_proof(proof.clone()),
            (Outcome::Uncoverable(_), _) if is_configured => {
                objective.outcome = new.outcome.clone()
            }
            // Any other cause comes from a search, which knows more of why there is no test.
            (Outcome::Unknown { cause: Cause::Budget, .. }, Outcome::Unknown { .. }) => {
                objective.outcome = new.outcome.clone();
            }
            _ => {}
        }
    }
}

fn drop_unconfigured(old: &mut UnitRecord, new: &UnitRecord) {
    for criterion in CONFIGURED_CRITERIA {
        let measured = new.objectives.iter().filter(|it| it.criterion == criterion);
        let ids = BTreeSet::from_iter(measured.map(|it| &it.id));
        old.objectives
            .retain(|it| it.criterion != criterion || ids.is_empty() || ids.contains(&it.id));
    }
}

/// Adds the objectives and replays of each record to those that are stored under its key, and gives
/// the results for those units. Several records may have one key. With `is_fresh`, earlier replays
/// of those units are forgotten.
pub(crate) fn add_replays(
    store: &mut Store,
    measured: Vec<UnitRecord>,
    is_fresh: bool,
) -> Result<Vec<UnitRecord>, Error> {
    let by_key = |record: UnitRecord| (record.provenance.key.clone(), record);
    let mut joined = BTreeMap::new();
    for (key, mut record) in measured.into_iter().map(by_key) {
        for replay in &mut record.replays {
            replay.builds.extend(record.outline.functions.values().map(|it| it.expanded));
        }
        let provenance = record.provenance.clone();
        joined
            .entry(key)
            .or_insert(UnitRecord { provenance, ..UnitRecord::default() })
            .absorb(record);
    }
    let stored = store.results().map_err(Error::input)?.units;
    let mut stored = BTreeMap::from_iter(stored.into_iter().map(by_key));
    let add = |(key, mut new): (_, UnitRecord)| {
        if let Some(mut old) = stored.remove(&key) {
            old.replays.retain(|_| !is_fresh);
            old.follow_edits(&new.outline);
            drop_unconfigured(&mut old, &new);
            if old.suite.is_none() {
                old.provenance = new.provenance.clone();
            }
            old.absorb(new);
            new = old;
        }
        new.settle();
        store.save(&new).map(|()| new).map_err(Error::input)
    };
    joined.into_iter().map(add).collect()
}
