//! Joins a run with what its output folder holds from earlier ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chaski_model::evidence::{Replay, first_to_fire};
use chaski_model::findings::Progress;
use chaski_model::objective::LabelId;
use chaski_model::record::UnitRecord;
use chaski_model::unit::Unit;
use chaski_store::Store;

use crate::Error;

/// What a search of a unit starts from.
#[derive(Default)]
pub(crate) struct HeadStart {
    pub progress: Progress,
    /// Without what edits may have affected.
    pub replays: Vec<Replay>,
}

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
        Ok(Self { progress, replays: record.replays })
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
    for (key, record) in measured.into_iter().map(by_key) {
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
