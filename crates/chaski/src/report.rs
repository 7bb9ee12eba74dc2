//! Results, as callers of the library see them.

use std::path::{Path, PathBuf};

use chaski_model::record::Results;
use chaski_report::{Tally, exchange};

use crate::justifications::Justifications;
use crate::layout::real_path;
use crate::{Change, Error};

/// The results of a run, or of all the runs in an output folder.
///
/// The details are in [`Report::to_json`], whose format is stable.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) results: Results,
    pub(crate) notes: Vec<String>,
    pub(crate) changes: Vec<Change>,
}

/// The figures of a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Objectives that a test has met in a native run.
    pub covered: usize,
    /// Objectives that are proved uncoverable.
    pub uncoverable: usize,
    /// Objectives that are neither settled nor justified.
    pub unknown: usize,
    /// Objectives that are not settled, and have a justification that is not stale.
    pub justified: usize,
    /// Faults that a native run has shown, and that rest on no guess about inputs.
    pub certain_faults: usize,
    /// All other faults.
    pub conditional_faults: usize,
    /// Sources that could not be worked on.
    pub skipped: usize,
}

impl Report {
    pub(crate) fn new(results: Results, notes: Vec<String>) -> Self {
        Self { results, notes, changes: Vec::new() }
    }

    /// Reads the status database in an output folder.
    pub fn load(out: impl AsRef<Path>) -> Result<Self, Error> {
        let results = chaski_store::load(out.as_ref()).map_err(Error::input)?;
        let notes = results.units.iter().filter_map(|unit| {
            let source = real_path(&out.as_ref().join(&unit.provenance.key));
            let changed = chaski_front::changed_file(&source, &unit.outline)?;
            let (changed, unit) = (changed.display(), unit.provenance.source.display());
            Some(format!("{changed} has changed since the results for {unit}; run `chaski gen`"))
        });
        let notes = notes.collect();
        Ok(Self::new(results, notes))
    }

    /// Applies a file of justifications to what [`Report::load`] has read from `out`.
    pub fn justified_by(
        mut self,
        file: impl AsRef<Path>,
        out: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Justifications::read(Some(file.as_ref()))?.apply(&mut self.results, out.as_ref());
        Ok(self)
    }

    /// What a run had to leave out and the user should know of, such as flags that clang does not
    /// take. They are not stored.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// One for each objective that a test covers although it was proved uncoverable, and for each
    /// justification that is stale or needless.
    pub fn warnings(&self) -> Vec<String> {
        chaski_report::warnings(&self.results).iter().map(chaski_report::printable).collect()
    }

    /// What [`Options::accept`](crate::Options::accept) has let pass. They are not stored.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Adds up all units.
    pub fn counts(&self) -> Counts {
        let units = &self.results.units;
        let tally: Tally = units.iter().flat_map(|unit| &unit.objectives).collect();
        let faults = || units.iter().flat_map(|unit| &unit.faults);
        Counts {
            covered: tally.covered,
            uncoverable: tally.uncoverable,
            unknown: tally.unknown,
            justified: tally.justified,
            certain_faults: faults().filter(|fault| fault.certain).count(),
            conditional_faults: faults().filter(|fault| !fault.certain).count(),
            skipped: self.results.skipped.len(),
        }
    }

    /// What `chaski report --format json` prints.
    pub fn to_json(&self) -> String {
        chaski_report::json_with_changes(&self.results, &self.changes)
    }

    /// What `chaski report` prints. It is for people, and its layout may change.
    pub fn to_text(&self) -> String {
        chaski_report::text(&self.results)
    }

    /// What `chaski report --format lcov` prints. It is UTF-8 if the names of the sources are.
    pub fn to_lcov(&self) -> Vec<u8> {
        exchange::lcov(&self.results, &root())
    }

    /// What `chaski report --format cobertura` prints.
    pub fn to_cobertura(&self) -> String {
        exchange::cobertura(&self.results, &root())
    }

    /// What `chaski report --format sarif` prints.
    pub fn to_sarif(&self) -> String {
        exchange::sarif(&self.results, &root())
    }

    /// What `chaski report --format junit` prints.
    pub fn to_junit(&self) -> String {
        exchange::junit(&self.results, &root())
    }
}

/// What the exchange formats name files from.
fn root() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}
