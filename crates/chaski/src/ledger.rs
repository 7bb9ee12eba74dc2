//! Joins a run with what its output folder holds from earlier ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chaski_model::evidence::{Replay, first_to_fire};
use chaski_model::findings::Progress;
use chaski_model::objective::LabelId;
use chaski_model::record::{Outcome, UnitRecord};
use chaski_model::unit::Unit;
use chaski_store::Store;

use crate::Error;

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
        let outcomes = record.objectives.into_iter().map(|it| (it.id, it.outcome)).collect();
        Ok(Self { progress, replays: record.replays, built_otherwise, outcomes })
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
            for criterion in CONFIGURED_CRITERIA {
                let measured = new.objectives.iter().filter(|it| it.criterion == criterion);
                let ids = BTreeSet::from_iter(measured.map(|it| &it.id));
                old.objectives.retain(|it| {
                    it.criterion != criterion || ids.is_empty() || ids.contains(&it.id)
                });
            }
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
