//! The main job: analyse every source, then search, confirm, publish and store them one by one.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use chaski_front::Analysed;
use chaski_model::record::{Results, Skipped, UnitRecord};
use chaski_store::Store;

use crate::budget::Shares;
use crate::scope::Selection;
use crate::search::{Job, Searcher};
use crate::{Error, ErrorKind, Options, Report, interpreted, layout};

/// Writes confirmed tests for each source, and records the results in the output folder.
///
/// The report is of these sources alone; the folder keeps its results for others. A source that
/// cannot be worked on is listed as skipped, and it is an error only if that goes for all.
pub fn generate(options: &Options) -> Result<Report, Error> {
    let outcome = Selection::new(options).and_then(|selection| {
        let searcher = Searcher::new(options)?;
        Run { options, selection, searcher, failures: Vec::new() }.finish()
    });
    // A signal from the terminal stops the compiler too, whose failure then says nothing.
    outcome.map_err(|error| if options.is_cancelled() { Error::cancelled() } else { error })
}

struct Run<'a> {
    options: &'a Options,
    selection: Selection,
    searcher: Searcher<'a>,
    failures: Vec<(&'a Path, Error)>,
}

impl<'a> Run<'a> {
    fn finish(mut self) -> Result<Report, Error> {
        let analysed = self.analyse()?;
        let jobs = self.select(analysed)?;
        // No folder is made for input that is all bad, and none is found unwritable after a search.
        let mut store = Store::open(&self.options.out).map_err(Error::input)?;
        let units = self.work_through(jobs, &mut store)?;
        let skipped = self.record_skipped(&mut store).map_err(Error::input)?;
        Ok(Report { results: Results { units, skipped } })
    }

    fn analyse(&mut self) -> Result<Vec<(&'a Path, Analysed)>, Error> {
        let mut seen = HashSet::new();
        let mut paths: Vec<_> = self.options.sources.iter().map(|path| path.as_path()).collect();
        paths.retain(|path| {
            !self.selection.excludes_file(path) && seen.insert(layout::real_path(path))
        });
        if paths.is_empty() {
            return Err(Error::input("there is no source that is not excluded"));
        }
        let outcomes = self.searcher.analyse(&paths)?;
        self.survivors(
            paths
                .into_iter()
                .zip(outcomes)
                .map(|(path, outcome)| (path, outcome.map(|analysed| (path, analysed)))),
        )
    }

    fn select(&mut self, mut units: Vec<(&'a Path, Analysed)>) -> Result<Vec<Job<'a>>, Error> {
        let checked = self.selection.check(&units.iter().map(|it| &it.1.unit).collect::<Vec<_>>());
        // The function may well be in a source that failed, so those are told too.
        checked.map_err(|error| self.failure_of_all(Some(error)))?;
        units.retain(|(_, analysed)| self.selection.wants(&analysed.unit));
        let jobs = units.into_iter().map(|(path, mut analysed)| {
            let scope = self.selection.narrow(&mut analysed.unit, &analysed.module);
            (path, scope.map(|scope| Job { path, analysed, scope }))
        });
        self.survivors(jobs.collect::<Vec<_>>())
    }

    fn work_through(
        &mut self,
        jobs: Vec<Job<'a>>,
        store: &mut Store,
    ) -> Result<Vec<UnitRecord>, Error> {
        let earlier = store.results().map_err(Error::input)?.units;
        let paths: Vec<_> = jobs.iter().map(|job| job.path).collect();
        let subfolders = layout::subfolders(&self.options.out, &paths, &earlier);
        let mut shares = Shares::new(self.options.budget, jobs.iter().map(Job::objectives).sum());
        let mut outcomes = Vec::new();
        for (job, subfolder) in jobs.into_iter().zip(subfolders) {
            let (share, start) = (shares.take(job.objectives()), Instant::now());
            let mut outcome = self.searcher.search(job, share, subfolder);
            shares.settle(share, start.elapsed());
            if let Ok(record) = &mut outcome {
                interpreted::keep_marks(record, &earlier);
                store.save(record).map_err(Error::input)?;
            }
            outcomes.push(outcome);
        }
        self.survivors(paths.into_iter().zip(outcomes))
    }

    /// Notes the failures and gives the rest, of which there must be one.
    fn survivors<T>(
        &mut self,
        outcomes: impl IntoIterator<Item = (&'a Path, Result<T, Error>)>,
    ) -> Result<Vec<T>, Error> {
        let mut survivors = Vec::new();
        for (path, outcome) in outcomes {
            match outcome {
                Ok(survivor) => survivors.push(survivor),
                Err(error) => self.failures.push((path, error)),
            }
        }
        if survivors.is_empty() { Err(self.failure_of_all(None)) } else { Ok(survivors) }
    }

    fn failure_of_all(&self, last: Option<Error>) -> Error {
        let errors: Vec<_> = self.failures.iter().map(|failure| &failure.1).chain(&last).collect();
        let is_internal = errors.iter().all(|error| error.kind() == ErrorKind::Internal);
        let mut messages: Vec<_> = errors.iter().map(ToString::to_string).collect();
        messages.dedup();
        Error::new(
            if is_internal { ErrorKind::Internal } else { ErrorKind::Input },
            messages.join("\n"),
        )
    }

    /// Gives this run's skipped sources. Those of earlier runs stay listed while their files exist.
    fn record_skipped(&self, store: &mut Store) -> Result<Vec<Skipped>, chaski_store::Error> {
        let out = &self.options.out;
        let skipped = self.failures.iter().map(|(path, error)| Skipped {
            key: layout::key(out, path),
            source: path.into(),
            reason: error.to_string(),
        });
        let mut listed = store.skipped()?;
        listed.retain(|earlier| out.join(&earlier.key).exists());
        listed.extend(skipped.clone());
        store.save_skipped(&listed)?;
        Ok(skipped.collect())
    }
}
