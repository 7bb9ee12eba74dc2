//! One file, preprocessed in several ways: with other flags, or under the macros of an includer.
//!
//! An id counts the like objectives before it in its function. Where an `#if` or a macro adds some,
//! one id means different things in two builds. So builds are matched by place and wording instead.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use chaski_model::record::{ObjectiveRecord, UnitRecord};

use crate::layout::real_path;

/// A file as one object has it.
pub(super) struct Variant {
    pub record: UnitRecord,
    pub is_included: bool,
}

/// The objectives of a file that have been met with so far.
#[derive(Default)]
struct Known {
    ids: HashSet<String>,
    by_meaning: HashMap<(Meaning, u32), String>,
    /// The functions, each with a criterion, that the file has when it is compiled by itself.
    complete: HashSet<(String, String)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Meaning {
    function: String,
    criterion: String,
    place: (u32, u32),
    /// Its text, and then the vectors of its parts.
    wording: Vec<String>,
    ways: Vec<Vec<u32>>,
}

/// Gives records in which an id has one meaning: the one in `stored`, if that is of today's text,
/// or else that of the file compiled by itself. What has no id left is dropped.
pub(super) fn reconcile(
    mut variants: Vec<Variant>,
    stored: &[UnitRecord],
    out: &Path,
) -> Vec<UnitRecord> {
    let mut files = BTreeMap::new();
    variants.sort_by_key(|variant| variant.is_included);
    for variant in &mut variants {
        let key = &variant.record.provenance.key;
        let known = files.entry(key.clone()).or_insert_with(|| {
            let source = real_path(&out.join(key));
            let current = stored.iter().find(|it| {
                it.provenance.key == *key
                    && chaski_front::changed_file(&source, &it.outline).is_none()
            });
            let mut known = Known::default();
            // A record of the first release has nothing to compare.
            if let Some(record) = current.filter(|it| !it.outline.files.is_empty()) {
                known.admit(&record.objectives, record.suite.is_none());
            }
            known
        });
        let ids = known.admit(&variant.record.objectives, variant.is_included);
        rename(&mut variant.record, &ids);
    }
    variants.into_iter().map(|variant| variant.record).collect()
}

impl Known {
    /// Gives the id that each objective is to have, by the one that it has.
    fn admit(
        &mut self,
        objectives: &[ObjectiveRecord],
        may_differ: bool,
    ) -> HashMap<String, String> {
        let (mut ids, mut repeats) = (HashMap::new(), HashMap::new());
        let group = |it: &ObjectiveRecord| (it.function.clone(), it.criterion.clone());
        for objective in objectives {
            let meaning = Meaning::of(objective);
            let ordinal = *repeats.entry(meaning.clone()).and_modify(|n| *n += 1).or_insert(0);
            let meaning = (meaning, ordinal);
            let is_foreign = may_differ && self.complete.contains(&group(objective));
            if let Some(id) = self.by_meaning.get(&meaning) {
                ids.insert(objective.id.clone(), id.clone());
            } else if !is_foreign && self.ids.insert(objective.id.clone()) {
                self.by_meaning.insert(meaning, objective.id.clone());
                ids.insert(objective.id.clone(), objective.id.clone());
            }
        }
        self.complete.extend(objectives.iter().filter(|_| !may_differ).map(group));
        ids
    }
}

impl Meaning {
    fn of(objective: &ObjectiveRecord) -> Self {
        let vectors = objective.parts.iter().map(|part| &part.vector);
        Self {
            function: objective.function.clone(),
            criterion: objective.criterion.clone(),
            place: (objective.location.line, objective.location.column),
            wording: [&objective.text].into_iter().chain(vectors).map(|it| gist(it)).collect(),
            ways: objective.ways.clone(),
        }
    }
}

/// A string may come from `__FILE__`, and then shifts the place where a long text is cut short. So
/// after a quote only the last word counts.
fn gist(text: &str) -> String {
    match text.split_once('"') {
        Some((start, rest)) => format!("{start}\"{}", rest.rsplit(' ').next().unwrap_or_default()),
        None => text.to_owned(),
    }
}

fn rename(record: &mut UnitRecord, ids: &HashMap<String, String>) {
    record.objectives.retain_mut(|it| ids.get(&it.id).map(|id| it.id.clone_from(id)).is_some());
    for fired in record.replays.iter_mut().flat_map(|replay| replay.fired.values_mut()) {
        *fired =
            fired.iter().filter_map(|(id, part)| Some((ids.get(id)?.clone(), *part))).collect();
    }
}
