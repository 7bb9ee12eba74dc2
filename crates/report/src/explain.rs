//! What `chaski explain` prints: blockers by rank, or the objectives of one place.

mod json;
mod metrics;
mod text;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use chaski_model::diagnosis::{Blocker, Remedy};
use chaski_model::record::{ObjectiveRecord, Outcome, Results, UnitRecord};

/// What only the user's files can tell.
pub trait Project {
    /// A line of a file as the unit's results spell it, unless it has changed since.
    fn line(&self, unit: &UnitRecord, file: &Path, line: u32) -> Option<Vec<u8>>;

    /// A source file that defines a function and that the unit does not link yet.
    fn definer(&self, unit: &UnitRecord, function: &str) -> Option<String>;
}

pub struct Explanation<'a> {
    project: &'a dyn Project,
    blockers: Vec<Ranked<'a>>,
    /// Those that were asked about, if any were.
    objectives: Option<Vec<Asked<'a>>>,
}

struct Ranked<'a> {
    /// From 1, among all blockers of all units.
    rank: usize,
    unit: &'a UnitRecord,
    blocker: Blocker,
    /// The objectives of the blocker that are still unknown.
    behind: Vec<&'a ObjectiveRecord>,
}

struct Asked<'a> {
    objective: &'a ObjectiveRecord,
    /// That of its blocker.
    rank: Option<usize>,
}

impl<'a> Explanation<'a> {
    pub fn new(results: &'a Results, project: &'a dyn Project) -> Self {
        let mut blockers = Vec::from_iter(results.units.iter().flat_map(blockers_of));
        blockers.sort_by_key(|it| Reverse(it.behind.len()));
        blockers.iter_mut().zip(1..).for_each(|(it, rank)| it.rank = rank);
        Self { project, blockers, objectives: None }
    }

    /// Narrows it to some objectives of the same results, and to their blockers.
    pub fn about(mut self, objectives: Vec<&'a ObjectiveRecord>) -> Self {
        // Two units may have objectives with one id.
        let ranks = self.blockers.iter().flat_map(|it| {
            it.behind.iter().map(|objective| (std::ptr::from_ref(*objective), it.rank))
        });
        let ranks = BTreeMap::from_iter(ranks);
        let ask = |objective| Asked {
            objective,
            rank: ranks.get(&std::ptr::from_ref(objective)).copied(),
        };
        let asked = Vec::from_iter(objectives.into_iter().map(ask));
        let wanted = std::collections::BTreeSet::from_iter(asked.iter().filter_map(|it| it.rank));
        self.blockers.retain(|it| wanted.contains(&it.rank));
        self.objectives = Some(asked);
        self
    }

    fn evidence(&self, Ranked { unit, blocker, .. }: &Ranked) -> Vec<String> {
        blocker.evidence.iter().cloned().chain(metrics::bearing_on(blocker, unit)).collect()
    }

    fn remedies(&self, Ranked { unit, blocker, .. }: &Ranked) -> Vec<Remedy> {
        completed_remedies(self.project, unit, blocker)
    }
}

/// With the files that they need. Those that can be applied as they stand come before those that
/// leave the user work to do.
pub fn completed_remedies(
    project: &dyn Project,
    unit: &UnitRecord,
    blocker: &Blocker,
) -> Vec<Remedy> {
    let complete = |mut remedy: Remedy| {
        if let Some(function) = &remedy.needs_definition
            && let Some(file) = project.definer(unit, function)
        {
            remedy.text = format!("Run the real `{function}`, which {file} defines");
            (remedy.options, remedy.needs_definition) = (vec!["--link".to_owned(), file], None);
        }
        remedy
    };
    let mut remedies = Vec::from_iter(blocker.remedies.iter().cloned().map(complete));
    remedies.sort_by_key(|it| {
        it.options.is_empty()
            && it.toml.is_empty()
            && it.drop_options.is_empty()
            && it.drop_keys.is_empty()
    });
    remedies
}

/// Every unknown objective is behind exactly one. Those that no search has diagnosed are grouped by
/// their function and their stored reason.
fn blockers_of(unit: &UnitRecord) -> Vec<Ranked<'_>> {
    let is_unknown = |it: &&ObjectiveRecord| it.is_open();
    let mut unknown =
        BTreeMap::from_iter(unit.objectives.iter().filter(is_unknown).map(|it| (&it.id, it)));
    let diagnosed = unit.insight.blockers.iter().map(|blocker| {
        let behind = blocker.objectives.iter().filter_map(|id| unknown.remove(id)).collect();
        Ranked { rank: 0, unit, blocker: blocker.clone(), behind }
    });
    let mut blockers = Vec::from_iter(diagnosed.filter(|it| !it.behind.is_empty()));
    let mut places = BTreeMap::new();
    for objective in unit.objectives.iter().filter(|it| unknown.contains_key(&it.id)) {
        let Outcome::Unknown { cause, reason } = &objective.outcome else { continue };
        let place = *places.entry((&objective.function, cause, reason)).or_insert(blockers.len());
        if place == blockers.len() {
            let text = "No search has diagnosed this. Run `chaski gen` on its file, and then `chaski explain` again";
            let blocker = Blocker {
                function: objective.function.clone(),
                file: objective.location.file.to_string_lossy().into_owned(),
                line: objective.location.line,
                text: objective.text.clone(),
                cause: *cause,
                reason: reason.clone(),
                evidence: Vec::new(),
                remedies: vec![Remedy { text: text.to_owned(), ..Remedy::default() }],
                objectives: Vec::new(),
            };
            blockers.push(Ranked { rank: 0, unit, blocker, behind: Vec::new() });
        }
        blockers[place].behind.push(objective);
    }
    blockers
}
