//! Writing a suite again: the earlier one is tried first, and then kept as far as it can be.

mod change;
mod check;
mod effects;
mod effort;
mod keepsakes;
mod manifest;
mod orphans;
mod unfinished;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use chaski_engines::{Engine, Settings, WrittenTest};
use chaski_exec::{Program, Runner};
use chaski_model::case::{Call, TestCase};
use chaski_model::evidence::Replay;
use chaski_model::objective::{Cause, LabelId, Objective, ObjectiveId};
use chaski_model::record::{ObjectiveRecord, Outcome, Suite};
use chaski_model::test::Test;
use chaski_model::unit::Unit;
use chaski_store::Porter;

pub(crate) use self::change::listed;
pub use self::change::{Change, ChangeKind};
pub(crate) use self::check::Earlier;
pub(crate) use self::keepsakes::Keepsakes;
use self::manifest::{Function, Search};
pub(crate) use self::manifest::{Manifest, digest};
pub(crate) use self::orphans::Orphans;
pub(crate) use self::unfinished::Unfinished;
use crate::compiler::Files;
use crate::ledger::not_searched_again;
use crate::scope::Selection;
use crate::shards::Harvest;
use crate::{Error, Options, layout};

/// The way from the suite that the user has to the next.
pub(crate) struct Succession {
    /// It has no files and tests yet, and lacks this search.
    next: Manifest,
    search: Search,
    pub names: HashMap<TestCase, String>,
    /// Inputs that a run which searches nothing must still hand on.
    pub idle_leads: Vec<TestCase>,
    /// Whether the code has had this search already.
    pub is_final: bool,
    awaiting_replay: BTreeSet<LabelId>,
    /// The labels that an earlier search has had its chance at.
    idle: BTreeSet<LabelId>,
    earlier_tests: usize,
}

impl Manifest {
    /// Whether all the code is as it was, and only which of it is stubbed or linked is not. The
    /// tests then fit no more, and yet there can be no regression.
    fn is_only_rearranged(
        &self,
        folder: &Path,
        (unit, files): (&Unit, &Files),
        options: &Options,
    ) -> bool {
        let is_unedited = |(way, written): (&String, &String)| {
            fs::read(folder.join(way)).is_ok_and(|text| digest(text) == *written)
        };
        (self.stub != options.stub || self.linked.keys().ne(linked(folder, files).keys()))
            && self.linked.iter().all(is_unedited)
            && self.functions.len() == unit.outline.functions.len()
            && self.functions.iter().all(|it| code_of(unit, &it.name).as_ref() == Some(&it.code))
    }

    pub fn measures(&self, function: &str) -> bool {
        self.functions.iter().any(|it| it.name == function && it.objectives > 0)
    }
}

impl Succession {
    /// Makes `settings` go on from the suite that `earlier` describes. What was left to the user's
    /// own suite still is, in the functions that `replays` know nothing of just now.
    pub fn begin(
        options: &Options,
        (unit, files): (&Unit, &Files),
        earlier: Option<&Manifest>,
        (replays, harvest): (&[Replay], Option<&Harvest>),
        settings: &mut Settings,
    ) -> Result<Self, Error> {
        let none = Manifest::default();
        let old = earlier.unwrap_or(&none);
        let awaiting_replay = &left_to_replay(unit, old, replays) - &settings.replayed;
        settings.replayed.extend(&awaiting_replay);
        let mut next = Manifest {
            context: context(options, files),
            functions: functions(unit, &settings.replayed),
            proved: old.proved.clone(),
            ..Manifest::default()
        };
        let names = take_up_tests(unit, old, &Selection::new(options)?, settings);
        let Options { seed, engines, solver, functions, .. } = options;
        // A search that could set variables is of no use to Test-Comp.
        let scope = if unit.hints.is_closed { " closed" } else { "" };
        let choices = digest(format!("{seed} {engines:?} {solver:?} {functions:?}{scope}"));
        let search = Search::new(harvest.map_or(choices, Harvest::digest), options.budget);
        let is_steady =
            next.context == old.context && old.searches.iter().any(|it| it.includes(&search));
        let links_the_same = BTreeSet::from_iter(linked(".".as_ref(), files).into_values())
            == old.linked.values().cloned().collect();
        let is_unchanged = links_the_same
            && (&next.context, &next.functions, names.len())
                == (&old.context, &old.functions, old.tests.len());
        let is_final = is_steady && is_unchanged;
        if is_unchanged {
            next.searches.clone_from(&old.searches);
        }
        let (mut idle, mut idle_leads) = (BTreeSet::new(), Vec::new());
        if is_final {
            let proves = options.uses(crate::Engine::Prove);
            settings.engines = Vec::from_iter(proves.then_some(Engine::Prove));
            idle_leads = std::mem::take(&mut settings.earlier.leads);
            idle = &effort::idle_without_edits(unit, old) - &settings.replayed;
        } else if is_steady && links_the_same {
            idle = &effort::idle_after_edits(unit, old, &next) - &settings.replayed;
        }
        settings.replayed.extend(&idle);
        settings.written.excused = &awaiting_replay | &idle;
        (settings.written.is_steady, settings.written.is_final) = (is_steady, is_final);
        Ok(Self {
            next,
            search,
            names,
            idle_leads,
            is_final,
            awaiting_replay,
            idle,
            earlier_tests: old.tests.len(),
        })
    }

    /// Says why objectives are unknown that this run has not tried, and gives notes on them.
    /// `records` are those of the first objectives of `unit`.
    pub fn explain(&self, unit: &Unit, records: &mut [ObjectiveRecord]) -> Vec<String> {
        let (mut awaited, mut others) = (0, 0);
        for (record, objective) in records.iter_mut().zip(&unit.objectives) {
            if !matches!(record.outcome, Outcome::Unknown { .. }) {
                continue;
            } else if objective.labels().iter().any(|it| self.awaiting_replay.contains(it)) {
                let reason = "it is left to your own tests; run `chaski replay`".into();
                record.outcome = Outcome::Unknown { cause: Cause::Budget, reason };
                awaited += 1;
            } else if self.is_final {
                others += 1;
            } else if objective.labels().iter().any(|it| self.idle.contains(it)) {
                record.outcome = not_searched_again();
            }
        }
        let source = unit.source.display();
        let awaited = (awaited > 0).then(|| format!(
            "{awaited} of the objectives in {source} are left to your own tests, and count once `chaski replay` has run those"
        ));
        let unsearched = (self.is_final && others > 0).then(|| format!(
            "{source} has had this search already; a larger budget or another --seed searches on"
        ));
        awaited.into_iter().chain(unsearched).collect()
    }

    /// Writes the inputs of a suite that has just been published.
    pub fn end(
        &self,
        options: &Options,
        (program, files): (&Program, &Files),
        (suite, tests): (&Suite, &[(String, Test)]),
        objectives: &[ObjectiveRecord],
    ) -> Result<(), Error> {
        let (unit, mut runner) = (program.unit(), Runner::new(program));
        let mut next = self.next.clone();
        if !self.is_final {
            let is_proved = |it: &&ObjectiveRecord| match it.outcome {
                Outcome::Covered { .. } => false,
                Outcome::Uncoverable(_) => true,
                Outcome::Unknown { .. } => self.next.proved.contains(&it.id),
            };
            next.proved = objectives.iter().filter(is_proved).map(|it| it.id.clone()).collect();
        }
        if self.is_final && tests.len() < self.earlier_tests {
            // The next run must make up for what could not be confirmed.
            next.searches.clear();
        } else if !self.is_final && !options.is_cancelled() {
            next.searches.retain(|it| !self.search.includes(it));
            next.searches.push(self.search.clone());
        }
        let folder = options.tests_folder().join(&suite.subfolder);
        next.source = layout::key(&folder, &unit.source).to_string_lossy().into_owned();
        (next.linked, next.stub) = (linked(&folder, files), options.stub.clone());
        next.files = digests(&folder, &unit.source, suite);
        let porter = Porter::new(unit);
        next.tests.extend(tests.iter().map(|(name, test)| manifest::Test {
            name: name.clone(),
            covers: test.purpose.iter().map(|id| unit.objectives[*id].id.clone()).collect(),
            effects: effects::of(
                (program, &mut runner),
                &test.case,
                &test.checks,
                test.printed.as_deref(),
            ),
            reproducer: test.fault().is_some(),
            input: porter.write(&test.case),
        }));
        next.write(&Manifest::path(&folder, &unit.source))
    }
}

/// The files decide which tests there are, whatever the database says. Gives their names.
fn take_up_tests(
    unit: &Unit,
    old: &Manifest,
    selection: &Selection,
    settings: &mut Settings,
) -> HashMap<TestCase, String> {
    let earlier = &mut settings.earlier;
    let ids: HashMap<&str, ObjectiveId> =
        unit.objectives.iter_enumerated().map(|(id, it)| (&*it.id, id)).collect();
    if !old.files.is_empty() {
        earlier.leads.splice(..0, std::mem::take(&mut earlier.tests));
    }
    let (porter, mut names) = (Porter::new(unit), HashMap::new());
    for (position, test) in old.tests.iter().enumerate() {
        let Some(case) = porter.read(&test.input) else { continue };
        let is_left_out = |call: &Call| {
            selection.excludes(&unit.functions[call.function])
                && !settings.entries.contains(&call.function)
        };
        if case.calls.last().is_some_and(is_left_out) {
            earlier.leads.push(case);
            continue;
        }
        let purpose = test.covers.iter().filter_map(|id| ids.get(&**id).copied()).collect();
        let written = WrittenTest { position, purpose, is_reproducer: test.reproducer };
        settings.written.tests.insert(case.clone(), written);
        names.insert(case.clone(), test.name.clone());
        earlier.tests.push(case);
    }
    earlier.leads.retain(|case| !names.contains_key(case));
    names
}

/// Each label with a name that is unique within its function.
fn named_labels(objective: &Objective) -> impl Iterator<Item = (String, LabelId)> {
    let short = objective.id.split_once(':').map_or(&*objective.id, |(_, rest)| rest);
    objective.labels().into_iter().enumerate().map(move |(place, label)| match place {
        0 => (short.to_owned(), label),
        _ => (format!("{short}/{place}"), label),
    })
}

/// As [`Manifest::linked`].
fn linked(folder: &Path, files: &Files) -> BTreeMap<String, String> {
    let paths = files.linked.iter().map(|it| it.directory.join(&it.path));
    let way = |path: &Path| layout::key(folder, path).to_string_lossy().into_owned();
    paths.map(|path| (way(&path), digest(fs::read(&path).unwrap_or_default()))).collect()
}

fn code_of(unit: &Unit, function: &str) -> Option<String> {
    let outline = unit.outline.functions.get(function)?;
    Some(digest(format!("{} {}", outline.written, outline.expanded)))
}

fn functions(unit: &Unit, replayed: &BTreeSet<LabelId>) -> Vec<Function> {
    let mut objectives: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for objective in &unit.objectives {
        objectives.entry(&unit.functions[objective.function].name).or_default().push(objective);
    }
    let function = |name: &String| {
        let own = objectives.get(&**name).map_or(&[][..], Vec::as_slice);
        let labels = own.iter().flat_map(|it| named_labels(it));
        let replayed =
            labels.filter(|(_, label)| replayed.contains(label)).map(|it| it.0).collect();
        Some(Function {
            name: name.clone(),
            code: code_of(unit, name)?,
            objectives: own.len(),
            replayed,
        })
    };
    unit.outline.functions.keys().filter_map(function).collect()
}

/// Also in edited functions: a new test there would expect whatever the edit has done.
fn left_to_replay(unit: &Unit, old: &Manifest, replays: &[Replay]) -> BTreeSet<LabelId> {
    let is_forgotten = |name: &String| {
        replays.is_empty()
            || replays.iter().any(|it| it.fired.get(name).is_some_and(BTreeSet::is_empty))
    };
    let waiting = old.functions.iter().filter(|it| is_forgotten(&it.name));
    let left = BTreeSet::from_iter(
        waiting.flat_map(|it| it.replayed.iter().map(|label| (&it.name, label))),
    );
    let labels = unit.objectives.iter().flat_map(|objective| {
        let (function, left) = (&unit.functions[objective.function].name, &left);
        named_labels(objective).filter(move |(name, _)| left.contains(&(function, name)))
    });
    labels.map(|(_, label)| label).collect()
}

/// Paths differ from clone to clone, so they are left out. What they lead to is in the code.
fn context(options: &Options, files: &Files) -> String {
    let flags = chaski_suite::build_flags(&files.unit).into_iter().map(|it| it.to_string_lossy());
    let shapes_code = |flag: &str| ["-f", "-m", "-std"].iter().any(|it| flag.starts_with(it));
    let flags = Vec::from_iter(flags.filter(|flag| shapes_code(flag) && !flag.contains('/')));
    let config = options.config.as_ref().map(|config| digest(config.text()));
    let Options { criteria, exclude, stub, requires, public_only, target, .. } = options;
    digest(format!(
        "{criteria:?} {exclude:?} {flags:?} {config:?} {stub:?} {requires:?} {public_only} {target:?}"
    ))
}

/// Of the files in `folder` that a user might edit: the tests, their driver and the marked copies.
fn digests(folder: &Path, source: &Path, suite: &Suite) -> BTreeMap<String, String> {
    let tests = [&suite.tests].into_iter().chain(&suite.faults);
    let mut pending =
        Vec::from_iter(tests.filter_map(|it| Some(folder.join(it.file.file_name()?))));
    let stem = source.file_stem().unwrap_or_default().display();
    let check = chaski_suite::check_of_copies(folder, source);
    pending.extend([folder.join(format!("gtest_{stem}.cpp")), check.with_file_name("")]);
    let mut digests = BTreeMap::new();
    while let Some(path) = pending.pop() {
        pending.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path()));
        // The script's sums depend on the line endings of a checkout.
        if let (Ok(text), Ok(name), false) =
            (fs::read(&path), path.strip_prefix(folder), path == check)
        {
            digests.insert(name.to_string_lossy().into_owned(), digest(text));
        }
    }
    digests
}
