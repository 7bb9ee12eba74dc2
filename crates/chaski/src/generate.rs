//! The main job: analyse every source, then search, confirm, publish and store each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use chaski_model::record::{Results, Skipped, UnitRecord};
use chaski_store::{Recipe, Store};
use rayon::prelude::*;

use crate::justifications::Justifications;
use crate::ledger::HeadStart;
use crate::progress::Progress;
use crate::regeneration::{Earlier, Manifest, Orphans};
use crate::search::{Job, Remarks, Searcher};
use crate::shards::{Order, Shards};
use crate::since::Since;
use crate::solver::Found;
use crate::units::{Failures, Units};
use crate::{Error, Options, Report, budget, build_files, interpreted, layout, test_comp};

/// Writes confirmed tests for each source, and records the results in the output folder.
///
/// The report is of these sources alone; the folder keeps its results for others. A source that
/// cannot be worked on is listed as skipped, and it is an error only if that goes for all.
/// With [`Engine::Prove`](crate::Engine::Prove) alone, this is [`prove`](crate::prove).
///
/// The tests of earlier runs are run first. If any no longer holds or was edited by hand, no file is
/// touched, and the error is of the kind [`Changed`](crate::ErrorKind::Changed), unless
/// [`Options::accept`] is set.
///
/// If a test covers what was proved uncoverable, all is written, and then that is an internal error.
pub fn generate(options: &Options) -> Result<Report, Error> {
    let (report, defect) = generate_in_spite_of_defects(options)?;
    defect.map_or(Ok(report), Err)
}

/// Gives the report even if tests have contradicted proofs, along with the error that says so.
pub(crate) fn generate_in_spite_of_defects(
    options: &Options,
) -> Result<(Report, Option<Error>), Error> {
    match options.shard {
        None if options.searches() => generate_from(options, None),
        None => Ok((crate::prove(options)?, None)),
        Some(_) if !options.searches() => {
            Err(Error::input("a shard needs an engine that searches"))
        }
        Some(shard) => {
            // The merge holds the user's tests against the code.
            let outcome =
                generate_from(&Options { tests: None, accept: true, ..options.clone() }, None)?;
            Order::of(options).write(&options.out, shard)?;
            Ok(outcome)
        }
    }
}

/// With `shards`, what they have found takes the place of a search.
pub(crate) fn generate_from(
    options: &Options,
    shards: Option<&Shards>,
) -> Result<(Report, Option<Error>), Error> {
    let adapted = test_comp::adapt(options)?;
    let options = adapted.as_ref().unwrap_or(options);
    let justifications = Justifications::read(options.justifications.as_deref())?;
    let (mut report, defect) = options.on_cores(|| run(options, shards))?;
    justifications.apply(&mut report.results, &options.out);
    Ok((report, defect))
}

fn run(options: &Options, shards: Option<&Shards>) -> Result<(Report, Option<Error>), Error> {
    let since = options.since.as_deref().map(Since::read).transpose()?;
    let progress = Progress::new(options);
    let (compiler, solver, Units { mut jobs, mut failures, mut notes }) =
        Units::with_tools(options, &progress, Found::for_search)?;

    for job in &mut jobs {
        options.test_comp.iter().try_for_each(|property| property.narrow(&mut job.analysed))?;
        shards.map_or(Ok(()), |shards| shards.check(job))?;
    }
    // No folder is made for input that is all bad, and none is found unwritable after a search.
    let mut store = Store::open(&options.out).map_err(Error::input)?;
    Order::withdraw(&options.out)?;
    let searcher = Searcher {
        options,
        compiler: &compiler,
        progress: &progress,
        solver: &solver,
        objects: Default::default(),
    };
    let earlier = store.results().map_err(Error::input)?.units;
    place(options, &mut jobs, &earlier);
    let orphans =
        Orphans::find(options, &Vec::from_iter(jobs.iter().map(|it| (it.path(), &*it.subfolder))));
    if let Some((since, revision)) = since.zip(options.since.as_ref()) {
        jobs = jobs.into_iter().filter_map(|job| since.narrow(job, &compiler, options)).collect();
        notes.extend(
            jobs.is_empty().then(|| {
                format!("nothing that has changed since {revision} affects these sources")
            }),
        );
    }
    if let Some(shard) = options.shard {
        jobs = shard.narrow(jobs);
        notes.extend(jobs.is_empty().then(|| format!("no work is left for shard {shard}")));
    }
    if jobs.is_empty() {
        let skipped = failures.skipped(&options.out);
        return Ok((Report::new(Results { units: Vec::new(), skipped }, notes), None));
    }
    // All are tried before any is written, so that a run which fails leaves every file alone.
    let check =
        |job: Job| (job.path().to_owned(), Earlier::check(&searcher, &job).map(|it| (job, it)));
    let checked: Vec<_> = jobs.into_par_iter().with_max_len(1).map(check).collect();
    let mut jobs = failures.survivors(checked)?;
    options.go_on()?;
    let changes = jobs.iter_mut().flat_map(|(_, it)| std::mem::take(&mut it.changes));
    let changes = Vec::from_iter(changes.chain(orphans.changes()));
    if !changes.is_empty() && !options.accept {
        return Err(Error::changed(changes));
    }

    orphans.remove()?;
    let searched =
        failures.survivors(work_through(&searcher, jobs, (&earlier, shards), &mut store))?;
    let (units, remarks): (_, Vec<_>) = searched.into_iter().unzip();
    let mut told = HashSet::new();
    notes.extend(remarks.iter().flat_map(|it| &it.notes).filter(|it| told.insert(*it)).cloned());
    let contradictions = Vec::from_iter(remarks.into_iter().flat_map(|it| it.contradictions));
    let skipped = record_skipped(&options.out, &failures, &mut store).map_err(Error::input)?;
    notes.extend(write_build_files(options, store.recipes().map_err(Error::input)?)?);
    let report = Report { changes, ..Report::new(Results { units, skipped }, notes) };
    Ok((report, Error::contradicted(&contradictions)))
}

/// Gives each job its subfolder. A fresh clone knows the earlier ones by its files of inputs.
fn place(options: &Options, jobs: &mut [Job], earlier: &[UnitRecord]) {
    let mut placed = Manifest::sources_below(options.tests_folder());
    // A source that is a link keeps its own name, which its key does not have.
    placed.extend(earlier.iter().filter_map(|UnitRecord { provenance, suite, .. }| {
        let source = options.out.join(&provenance.key);
        let is_link = source.file_name() != provenance.source.file_name();
        Some((
            if is_link { provenance.source.clone() } else { source },
            suite.as_ref()?.subfolder.clone(),
        ))
    }));
    let subfolders = layout::subfolders(&Vec::from_iter(jobs.iter().map(Job::path)), &placed);
    jobs.iter_mut().zip(subfolders).for_each(|(job, subfolder)| job.subfolder = subfolder);
}

/// They are left as they are if they build tests of which the database knows nothing.
fn write_build_files(options: &Options, mut recipes: Vec<Recipe>) -> Result<Vec<String>, Error> {
    let tests = options.tests_folder();
    recipes.iter_mut().for_each(|it| it.key = layout::key(tests, &options.out.join(&it.key)));
    recipes.sort_by(|a, b| a.key.cmp(&b.key));
    let is_known = |source: &Path| recipes.iter().any(|it| it.key == layout::key(tests, source));
    let unknown = Manifest::sources_below(tests).into_iter().find(|(source, _)| !is_known(source));
    match unknown.filter(|_| tests.join("Makefile").exists()) {
        None => build_files::write(tests, recipes),
        Some((source, _)) => Ok(vec![format!(
            "the build files in {} are left as they are, since they also build the tests of {}; \
             a run on all the sources brings them up to date",
            tests.display(),
            layout::key(".".as_ref(), &source).display()
        )]),
    }
}

type Outcome = (PathBuf, Result<(UnitRecord, Remarks), Error>);

/// Each unit is stored as soon as it is done. The outcomes are in the order of `jobs`.
fn work_through(
    searcher: &Searcher,
    jobs: Vec<(Job, Earlier)>,
    (earlier, shards): (&[UnitRecord], Option<&Shards>),
    store: &mut Store,
) -> Vec<Outcome> {
    let options = searcher.options;
    let paths: Vec<_> = jobs.iter().map(|(job, _)| job.path().to_owned()).collect();
    let weights: Vec<_> = jobs.iter().map(|(job, _)| job.objectives()).collect();
    let jobs = jobs.into_iter().map(Some);
    let shared = Mutex::new((Vec::from_iter(jobs), store, Vec::new()));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    budget::share_out(options.budget, &weights, options.job_count(), |unit, share| {
        let (job, written) = lock().0[unit].take().expect("a unit gets one share");
        let key = layout::key(&options.out, job.path());
        let start = match options.fresh {
            true => Ok(HeadStart::default()),
            false => HeadStart::read(lock().1, earlier, &key, &job.analysed.unit),
        };
        // If the database cannot be written, the end of the search says so.
        let save = |unit: &_, progress: &_| _ = lock().1.save_progress(&key, unit, progress);
        let searched = start.and_then(|start| {
            let harvest = shards.map(|it| it.harvest(&job)).transpose()?;
            searcher.search(job, HeadStart { harvest, ..start }, written, share, &save)
        });
        let time = searched.as_ref().map(|searched| searched.time).unwrap_or_default();
        let (_, store, outcomes) = &mut *lock();
        outcomes.push((
            unit,
            searched.and_then(|mut searched| {
                interpreted::keep_marks(&mut searched.record, earlier);
                store.save_with_recipe(&searched.record, &searched.recipe).map_err(Error::input)?;
                store
                    .save_progress(&key, searched.program.unit(), &searched.progress)
                    .map_err(Error::input)?;
                searched.record.objectives.truncate(searched.asked);
                Ok((searched.record, searched.remarks))
            }),
        ));
        time
    });
    let mut outcomes = std::mem::take(&mut lock().2);
    outcomes.sort_by_key(|(unit, _)| *unit);
    paths.into_iter().zip(outcomes.into_iter().map(|(_, outcome)| outcome)).collect()
}

/// Gives this run's skipped sources. Those of earlier runs stay listed while their files exist.
pub(crate) fn record_skipped(
    out: &Path,
    failures: &Failures,
    store: &mut Store,
) -> Result<Vec<Skipped>, chaski_store::Error> {
    let skipped = failures.skipped(out);
    let mut listed = store.skipped()?;
    listed.retain(|earlier| out.join(&earlier.key).exists());
    listed.extend(skipped.clone());
    store.save_skipped(&listed)?;
    Ok(skipped)
}
