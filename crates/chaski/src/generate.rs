//! The main job: analyse every source, then search, confirm, publish and store each.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use chaski_model::record::{Results, Skipped, UnitRecord};
use chaski_store::Store;

use crate::justifications::Justifications;
use crate::ledger::HeadStart;
use crate::progress::Progress;
use crate::search::{Job, Remarks, Searcher};
use crate::solver::Found;
use crate::units::{Failures, Units};
use crate::{Error, Options, Report, budget, build_files, interpreted, layout};

/// Writes confirmed tests for each source, and records the results in the output folder.
///
/// The report is of these sources alone; the folder keeps its results for others. A source that
/// cannot be worked on is listed as skipped, and it is an error only if that goes for all.
/// With [`Engine::Prove`](crate::Engine::Prove) alone, this is [`prove`](crate::prove).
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
    if !options.searches() {
        return Ok((crate::prove(options)?, None));
    }
    let justifications = Justifications::read(options.justifications.as_deref())?;
    let (mut report, defect) = options.on_cores(|| run(options))?;
    justifications.apply(&mut report.results, &options.out);
    Ok((report, defect))
}

fn run(options: &Options) -> Result<(Report, Option<Error>), Error> {
    let progress = Progress::new(options);
    let (compiler, solver, Units { jobs, mut failures, mut notes }) =
        Units::with_tools(options, &progress, Found::for_search)?;

    // No folder is made for input that is all bad, and none is found unwritable after a search.
    let mut store = Store::open(&options.out).map_err(Error::input)?;
    let searcher = Searcher {
        options,
        compiler: &compiler,
        progress: &progress,
        solver: &solver,
        objects: Default::default(),
    };
    let searched = failures.survivors(work_through(&searcher, jobs, &mut store)?)?;
    let (units, remarks): (_, Vec<_>) = searched.into_iter().unzip();
    notes.extend(remarks.iter().filter_map(|remarks| remarks.note.clone()));
    let contradictions = Vec::from_iter(remarks.into_iter().flat_map(|it| it.contradictions));
    let skipped = record_skipped(&options.out, &failures, &mut store).map_err(Error::input)?;
    notes.extend(build_files::write(&options.out, store.recipes().map_err(Error::input)?)?);
    Ok((
        Report { results: Results { units, skipped }, notes },
        Error::contradicted(&contradictions),
    ))
}

type Outcome = (PathBuf, Result<(UnitRecord, Remarks), Error>);

/// Each unit is stored as soon as it is done. The outcomes are in the order of `jobs`.
fn work_through(
    searcher: &Searcher,
    jobs: Vec<Job>,
    store: &mut Store,
) -> Result<Vec<Outcome>, Error> {
    let options = searcher.options;
    let earlier = store.results().map_err(Error::input)?.units;
    let paths: Vec<_> = jobs.iter().map(|job| job.path().to_owned()).collect();
    let subfolders = layout::subfolders(
        &options.out,
        &Vec::from_iter(paths.iter().map(PathBuf::as_path)),
        &earlier,
    );
    let weights: Vec<_> = jobs.iter().map(Job::objectives).collect();
    let jobs =
        jobs.into_iter().zip(subfolders).map(|(job, subfolder)| Some(Job { subfolder, ..job }));
    let shared = Mutex::new((Vec::from_iter(jobs), store, Vec::new()));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    budget::share_out(options.budget, &weights, options.job_count(), |unit, share| {
        let job = lock().0[unit].take().expect("a unit gets one share");
        let key = layout::key(&options.out, job.path());
        let start = match options.fresh {
            true => Ok(HeadStart::default()),
            false => HeadStart::read(lock().1, &earlier, &key, &job.analysed.unit),
        };
        let searched = start.and_then(|start| searcher.search(job, start, share));
        let time = searched.as_ref().map(|searched| searched.time).unwrap_or_default();
        let (_, store, outcomes) = &mut *lock();
        outcomes.push((
            unit,
            searched.and_then(|mut searched| {
                interpreted::keep_marks(&mut searched.record, &earlier);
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
    Ok(paths.into_iter().zip(outcomes.into_iter().map(|(_, outcome)| outcome)).collect())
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
