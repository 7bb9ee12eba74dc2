//! Keeps the objectives that an interpreted `main` meets. They never count as covered.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use chaski_model::objective::{Cause, LabelId};
use chaski_model::record::{ObjectiveRecord, Outcome, Provenance, UnitRecord};
use chaski_model::unit::Unit;
use chaski_store::Store;

use crate::compiler::{Compiler, Files};
use crate::{Error, layout};

/// The record of a unit, held open while its `main` runs.
pub(crate) struct Recorder {
    store: Store,
    record: UnitRecord,
}

impl Recorder {
    /// Takes up what `out` holds of this unit, as long as that is about the same code.
    pub fn open(
        out: &Path,
        compiler: &Compiler,
        files: &Files,
        fingerprint: String,
    ) -> Result<Self, Error> {
        let mut store = Store::open(out).map_err(Error::input)?;
        let provenance =
            compiler.provenance(files, layout::key(out, &files.unit.path), fingerprint);
        let units = store.results().map_err(Error::input)?.units;
        let record = match units.into_iter().find(|unit| unit.provenance.key == provenance.key) {
            Some(earlier) if earlier.provenance.fingerprint == provenance.fingerprint => earlier,
            Some(UnitRecord { suite: Some(_), .. }) => return Err(stale(out, &provenance)),
            _ => UnitRecord { provenance, ..UnitRecord::default() },
        };
        Ok(Self { store, record })
    }

    pub fn save(mut self, unit: &Unit, fired: &[LabelId]) -> Result<(), Error> {
        let fired: HashSet<_> = fired.iter().collect();
        let records = &mut self.record.objectives;
        let positions: HashMap<_, _> = records.iter().map(|it| it.id.clone()).zip(0..).collect();
        for objective in &unit.objectives {
            let position = positions.get(&objective.id).copied().unwrap_or_else(|| {
                let reason = "`chaski gen` has not searched for it".into();
                let outcome = Outcome::Unknown { cause: Cause::Budget, reason };
                records.push(ObjectiveRecord::new(unit, objective, outcome));
                records.len() - 1
            });
            let is_met = objective.witness(|label| fired.contains(&label)).is_some();
            records[position].interpreted |= is_met;
        }
        self.store.save(&self.record).map_err(Error::input)
    }
}

fn stale(out: &Path, provenance: &Provenance) -> Error {
    Error::input(format_args!(
        "{} holds tests for {} with other code, flags or preconditions; run `chaski gen` again, or choose another \
         folder with -o",
        out.display(),
        provenance.source.display()
    ))
}

/// Carries the marks of earlier runs of `main` over to a new record of the same code.
pub(crate) fn keep_marks(record: &mut UnitRecord, earlier: &[UnitRecord]) {
    let Provenance { key, fingerprint, .. } = &record.provenance;
    let same_code = earlier
        .iter()
        .filter(|unit| unit.provenance.key == *key && unit.provenance.fingerprint == *fingerprint);
    let marked = same_code.flat_map(|unit| &unit.objectives).filter(|it| it.interpreted);
    let ids: HashSet<_> = marked.map(|objective| &objective.id).collect();
    for objective in &mut record.objectives {
        objective.interpreted = ids.contains(&objective.id);
    }
}
