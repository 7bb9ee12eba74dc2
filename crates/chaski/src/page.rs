//! Gathers the source files for the HTML report.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use chaski_model::outline::Outline;
use chaski_model::record::{Results, UnitRecord};
use chaski_report::explain::completed_remedies;
use chaski_report::html::{self, SourceFile, Unavailable};

use crate::layout::real_path;
use crate::user_files::Files;

impl crate::Report {
    /// The report as one page. Sources are looked for by the paths that the run was given, and are
    /// shown only if they are unchanged.
    pub fn to_html(&self) -> String {
        self.page(&self.results, |unit| unit.provenance.source.clone())
    }

    /// What `chaski report --format html` prints: as [`Self::to_html`], but sources are looked for
    /// from the output folder, so the working directory does not matter.
    pub fn to_html_from(&self, out: impl AsRef<Path>) -> String {
        let results = with_files_to_link(&self.results, &Files::new(out.as_ref().to_owned()));
        self.page(&results, |unit| out.as_ref().join(&unit.provenance.key))
    }

    fn page(&self, results: &Results, source: impl Fn(&UnitRecord) -> PathBuf) -> String {
        html::page(results, &self.notes, &|unit, name| read(unit, &real_path(&source(unit)), name))
    }
}

/// Makes the remedies those of `chaski explain`.
fn with_files_to_link<'a>(results: &'a Results, files: &Files) -> Cow<'a, Results> {
    let mut completed = Cow::Borrowed(results);
    for (position, unit) in results.units.iter().enumerate() {
        for (rank, blocker) in unit.insight.blockers.iter().enumerate() {
            let remedies = completed_remedies(files, unit, blocker);
            if remedies != blocker.remedies {
                completed.to_mut().units[position].insight.blockers[rank].remedies = remedies;
            }
        }
    }
    completed
}

/// Reads the file that the results of the unit at `source` call `name`.
fn read(unit: &UnitRecord, source: &Path, name: &Path) -> Result<SourceFile, Unavailable> {
    let path = match name == unit.provenance.source {
        true => source.to_owned(),
        false => real_path(&working_directory(source, &unit.provenance.source).join(name)),
    };
    let bytes = fs::read(&path).map_err(|_| Unavailable::Unreadable)?;
    let folder = source.parent().unwrap_or(source);
    let recorded = unit.outline.files.iter().find(|(way, _)| real_path(&folder.join(way)) == path);
    let (way, hash) = recorded.ok_or(Unavailable::Unrecorded)?;
    let alone = Outline { files: [(way.clone(), *hash)].into(), ..Outline::default() };
    match chaski_front::changed_file(source, &alone) {
        Some(_) => Err(Unavailable::Changed),
        None => Ok(SourceFile { real_path: path, bytes }),
    }
}

/// That of the run which called `source` by the name `given`, or else the present one.
fn working_directory<'a>(source: &'a Path, given: &Path) -> &'a Path {
    let given = given.strip_prefix(".").unwrap_or(given);
    let start = source.ancestors().nth(given.components().count());
    start.filter(|_| source.ends_with(given)).unwrap_or(Path::new(""))
}
