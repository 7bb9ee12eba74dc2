//! Gathers the source files for the HTML report.

use std::fs;
use std::path::{Path, PathBuf};

use chaski_model::outline::Outline;
use chaski_model::record::UnitRecord;
use chaski_report::html::{self, SourceFile, Unavailable};

use crate::layout::real_path;

impl crate::Report {
    /// The report as one page. Sources are looked for by the paths that the run was given, and are
    /// shown only if they are unchanged.
    pub fn to_html(&self) -> String {
        self.page(|unit| unit.provenance.source.clone())
    }

    /// What `chaski report --format html` prints: as [`Self::to_html`], but sources are looked for
    /// from the output folder, so the working directory does not matter.
    pub fn to_html_from(&self, out: impl AsRef<Path>) -> String {
        self.page(|unit| out.as_ref().join(&unit.provenance.key))
    }

    fn page(&self, source: impl Fn(&UnitRecord) -> PathBuf) -> String {
        html::page(&self.results, &self.notes, &|unit, name| {
            read(unit, &real_path(&source(unit)), name)
        })
    }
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
