//! Committed tests whose source is gone. If it was renamed, its new tests would otherwise expect
//! whatever it does now.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::{Manifest, digest};
use super::{Change, ChangeKind};
use crate::{Error, Options, layout};

/// Each source, with the folder of its tests.
pub(crate) struct Orphans(Vec<(PathBuf, PathBuf)>);

impl Orphans {
    /// `sources` are those of this run. One that has only moved still has the name of its tests.
    pub fn find(options: &Options, sources: &[(&Path, &Path)]) -> Self {
        let Some(root) = &options.tests else { return Self(Vec::new()) };
        let is_heir = |source: &Path, subfolder: &Path| {
            sources.iter().any(|it| (it.0.file_stem(), it.1) == (source.file_stem(), subfolder))
        };
        let mut gone = Manifest::named_below(root);
        gone.retain(|(source, subfolder)| !source.is_file() && !is_heir(source, subfolder));
        Self(gone.into_iter().map(|(source, subfolder)| (source, root.join(subfolder))).collect())
    }

    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.0.iter().filter_map(|(source, folder)| {
            let file = chaski_suite::earlier_tests(folder, source)?;
            let name = source.file_name()?.display();
            let text = format!("{name} is gone; if it was renamed, these tests no longer hold it");
            let unit = layout::key(".".as_ref(), source);
            Some(Change::new(ChangeKind::DoesNotCompile, &unit, &file, text))
        })
    }

    /// Leaves the files that were edited by hand.
    pub fn remove(self) -> Result<(), Error> {
        for (source, folder) in self.0 {
            let inputs = Manifest::path(&folder, &source);
            let written = Manifest::read(&inputs)?.unwrap_or_default().files;
            let unedited = written.iter().filter_map(|(name, sum)| {
                let file = folder.join(Path::new(name).file_name()?);
                fs::read(&file).is_ok_and(|text| digest(text) == *sum).then_some(file)
            });
            for file in unedited.chain([inputs]) {
                fs::remove_file(&file).map_err(|error| {
                    Error::input(format_args!("cannot remove {}: {error}", file.display()))
                })?;
            }
        }
        Ok(())
    }
}
