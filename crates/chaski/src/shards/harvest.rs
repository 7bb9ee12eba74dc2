//! What a merge takes from the folders of the shards.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use chaski_engines::Settings;
use chaski_model::case::TestCase;
use chaski_model::findings::Stats;
use chaski_model::objective::Cause;
use chaski_model::record::{Outcome, Premises, UnitRecord};
use chaski_model::unit::Unit;
use chaski_store::Store;

use super::Order;
use crate::layout::real_path;
use crate::regeneration::digest;
use crate::search::Job;
use crate::{Error, Options};

/// A note names no more missing shards than these.
const MISSING_NAMED: usize = 20;

pub(crate) struct Shards {
    pub(super) order: Order,
    count: u32,
    /// In an order that does not depend on how they were listed.
    folders: BTreeMap<(u32, PathBuf), Folder>,
}

struct Folder {
    path: PathBuf,
    store: Mutex<Store>,
    records: Vec<UnitRecord>,
}

/// What all shards have of one unit.
pub(crate) struct Harvest {
    records: Vec<UnitRecord>,
    tests: Vec<TestCase>,
    leads: Vec<TestCase>,
}

impl Shards {
    pub(super) fn open(paths: &[PathBuf], options: &Options) -> Result<Self, Error> {
        let first = paths.first().ok_or_else(|| Error::input("there is no folder to merge"))?;
        let (shard, order) = Order::read(first)?;
        let mut this = Self { order, count: shard.count, folders: BTreeMap::new() };
        for path in paths {
            let (shard, order) = Order::read(path)?;
            let mut differences = this.order.differences(&order);
            differences.extend((shard.count != this.count).then(|| "number of shards".to_owned()));
            let (name, key) = (path.display(), (shard.index, real_path(path)));
            if !differences.is_empty() {
                return Err(Error::input(format_args!(
                    "{} and {name} are not shards of one run; they differ in: {}",
                    first.display(),
                    differences.join(", ")
                )));
            } else if [&*options.out, options.tests_folder()]
                .iter()
                .any(|it| real_path(it) == key.1)
            {
                return Err(Error::input(format_args!(
                    "{name} is a shard; give the merge a folder of its own with -o and --tests"
                )));
            } else if let Entry::Vacant(entry) = this.folders.entry(key) {
                let mut store = Store::open(path).map_err(Error::input)?;
                let records = store.results().map_err(Error::input)?.units;
                entry.insert(Folder { path: path.clone(), store: store.into(), records });
            }
        }
        Ok(this)
    }

    /// A key would not do to find them, since a shard's folder may have moved.
    fn records_of<'a>(
        &'a self,
        job: &'a Job,
    ) -> impl Iterator<Item = (&'a Folder, &'a UnitRecord)> {
        let all =
            self.folders.values().flat_map(|it| it.records.iter().map(move |record| (it, record)));
        all.filter(|(_, record)| record.provenance.source == job.path() && record.suite.is_some())
    }

    /// Fails if a shard has worked on other code than this.
    pub fn check(&self, job: &Job) -> Result<(), Error> {
        let mut records = self.records_of(job);
        let other = records.find(|it| it.1.provenance.fingerprint != job.analysed.fingerprint);
        other.map_or(Ok(()), |(folder, _)| {
            Err(Error::input(format_args!(
                "the results in {} are of other sources: {}, its headers or its flags are not the same here",
                folder.path.display(),
                job.path().display()
            )))
        })
    }

    pub fn harvest(&self, job: &Job) -> Result<Harvest, Error> {
        let mut harvest = Harvest { records: Vec::new(), tests: Vec::new(), leads: Vec::new() };
        for (folder, record) in self.records_of(job) {
            let mut store = folder.store.lock().unwrap_or_else(PoisonError::into_inner);
            let progress = store.progress(&record.provenance.key, &job.analysed.unit);
            let progress = progress.map_err(Error::input)?;
            harvest.tests.extend(progress.tests);
            harvest.leads.extend(progress.leads);
            harvest.records.push(record.clone());
        }
        Ok(harvest)
    }

    pub(super) fn note_on_missing(&self) -> Option<String> {
        let present = HashSet::<u32>::from_iter(self.folders.keys().map(|it| it.0));
        let missing = (0..self.count).filter(|it| !present.contains(it)).take(MISSING_NAMED);
        let missing = Vec::from_iter(missing.map(|it| format!("{it}/{}", self.count)));
        let list = missing.join(", ");
        (!missing.is_empty())
            .then(|| format!("these shards are missing, so their part is not searched: {list}"))
    }
}

impl Harvest {
    /// It stands for the search, so that the same shards change nothing the second time.
    pub fn digest(&self) -> String {
        digest(format!("{:?}", self.tests))
    }

    /// Drops the proofs that are for other linked code, and has `settings` go on from the rest.
    pub fn prepare(&mut self, unit: &Unit, premises: &Premises, settings: &mut Settings) {
        for record in &mut self.records {
            record.keep_proofs_for(Some(premises));
        }
        let objectives = self.records.iter().flat_map(|it| &it.objectives);
        let proofs =
            HashMap::<_, _>::from_iter(objectives.filter_map(|it| Some((&it.id, it.proof()?))));
        // With these, a test of one shard that starts from a state which another has ruled out is dropped.
        settings.proved.extend(unit.objectives.iter().filter_map(|it| match it.labels()[..] {
            [label] => Some((label, (*proofs.get(&it.id)?).clone())),
            _ => None,
        }));
        settings.engines.clear();
        if !settings.written.is_final {
            let earlier = &mut settings.earlier;
            let mut known =
                HashSet::<TestCase>::from_iter(earlier.tests.iter().chain(&earlier.leads).cloned());
            earlier.tests.extend(self.tests.drain(..).filter(|it| known.insert(it.clone())));
            earlier.leads.extend(self.leads.drain(..).filter(|it| known.insert(it.clone())));
        }
    }

    /// Completes a record that was made without a search. It must have its listings.
    pub fn add_to(self, record: &mut UnitRecord, premises: Premises) {
        let all = self.records.iter().flat_map(|it| &it.objectives);
        let mut outcomes = HashMap::new();
        for objective in all {
            let known = outcomes.entry(&objective.id).or_insert(&objective.outcome);
            if let Outcome::Uncoverable(_) = objective.outcome {
                *known = &objective.outcome;
            }
        }
        let unknown =
            |reason: &str| Outcome::Unknown { cause: Cause::Budget, reason: reason.into() };
        for objective in &mut record.objectives {
            match (&objective.outcome, outcomes.get(&objective.id)) {
                (_, Some(Outcome::Uncoverable(proof))) => {
                    objective.add_proof(proof.clone());
                    record.premises.get_or_insert_with(|| premises.clone());
                }
                (Outcome::Covered { .. } | Outcome::Uncoverable(_), _) => {}
                (_, Some(&found @ Outcome::Unknown { .. })) => objective.outcome = found.clone(),
                (_, Some(_)) => {
                    objective.outcome =
                        unknown("the test that a shard had for it was not confirmed here")
                }
                (_, None) => {
                    objective.outcome = unknown("it is the work of a shard that was not merged")
                }
            }
        }
        record.stats = Stats::default();
        (record.insight.blockers, record.insight.timeline) = Default::default();
        self.records.into_iter().for_each(|shard| add_search(record, shard));
        record.insight.blockers.sort_by_key(|it| std::cmp::Reverse(it.objectives.len()));
    }
}

/// Adds what only a search can tell.
fn add_search(record: &mut UnitRecord, shard: UnitRecord) {
    record.stats += shard.stats;
    for fault in shard.faults.into_iter().filter(|it| it.test.is_none()) {
        if record.faults.iter().all(|it| (it.kind, &it.location) != (fault.kind, &fault.location)) {
            record.faults.push(fault);
        }
    }
    let open = HashSet::<&String>::from_iter(
        record.objectives.iter().filter(|it| it.is_open()).map(|it| &it.id),
    );
    for mut blocker in shard.insight.blockers {
        blocker.objectives.retain(|id| open.contains(id));
        record.insight.blockers.extend((!blocker.objectives.is_empty()).then_some(blocker));
    }
    let insight = &mut record.insight;
    for mut tree in shard.insight.trees {
        for node in &mut tree.nodes {
            node.test
                .take_if(|name| insight.listings.get(name) != shard.insight.listings.get(name));
        }
        match insight.trees.iter_mut().find(|it| it.function == tree.function) {
            Some(known) if known.nodes.len() >= tree.nodes.len() => {}
            Some(known) => *known = tree,
            None => insight.trees.push(tree),
        }
    }
}
