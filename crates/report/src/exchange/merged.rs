//! Results by file rather than by unit, since several units may include one file.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use chaski_model::record::{FaultRecord, ObjectiveRecord, Outcome, Results, UnitRecord};
use indexmap::IndexMap;

/// An objective, and the unit whose status for it stands.
#[derive(Clone, Copy)]
pub(super) struct Merged<'a> {
    pub objective: &'a ObjectiveRecord,
    pub unit: &'a UnitRecord,
}

/// One spelling for a file: relative to `root` if it lies there, and else absolute.
pub(super) fn name(file: &Path, root: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for component in root.join(file).components() {
        match component {
            Component::ParentDir => _ = whole.pop(),
            _ => whole.push(component),
        }
    }
    whole.strip_prefix(root).unwrap_or(&whole).to_owned()
}

/// In the order of their places. One is covered if any unit covers it, and uncoverable only if it is
/// so in every unit that has it.
pub(super) fn objectives<'a>(
    results: &'a Results,
    root: &Path,
) -> BTreeMap<PathBuf, Vec<Merged<'a>>> {
    let mut names = BTreeMap::new();
    let mut files: BTreeMap<PathBuf, IndexMap<_, Merged>> = BTreeMap::new();
    for unit in &results.units {
        for objective in &unit.objectives {
            let (file, new) = (&objective.location.file, Merged { objective, unit });
            let name = names.entry(file).or_insert_with(|| name(file, root));
            let key = (&objective.id, objective.location.line);
            let kept = files.entry(name.clone()).or_default().entry(key).or_insert(new);
            if liveness(objective) > liveness(kept.objective) {
                *kept = new;
            }
        }
    }
    let sorted = |(file, objectives): (_, IndexMap<_, Merged<'a>>)| {
        let mut objectives = Vec::from_iter(objectives.into_values());
        objectives.sort_by_key(|it| (it.objective.location.line, it.objective.location.column));
        (file, objectives)
    };
    files.into_iter().map(sorted).collect()
}

/// The less an outcome says against the code, the higher.
fn liveness(objective: &ObjectiveRecord) -> u8 {
    match &objective.outcome {
        Outcome::Uncoverable(proof) if proof.behind_fault.is_some() => 2,
        Outcome::Uncoverable(proof) => u8::from(!proof.assumptions.is_empty()),
        Outcome::Unknown { .. } => 3,
        Outcome::Covered { .. } => 4,
    }
}

/// One of each kind at each place, in the order of places. It is certain if any unit finds it so.
pub(super) fn faults<'a>(results: &'a Results, root: &Path) -> Vec<(PathBuf, &'a FaultRecord)> {
    let mut faults = BTreeMap::new();
    for fault in results.units.iter().flat_map(|unit| &unit.faults) {
        let at = &fault.location;
        let key = (name(&at.file, root), at.line, at.column, fault.kind);
        let kept = faults.entry(key).or_insert(fault);
        if (fault.certain, fault.test.is_some()) > (kept.certain, kept.test.is_some()) {
            *kept = fault;
        }
    }
    faults.into_iter().map(|((file, ..), fault)| (file, fault)).collect()
}
