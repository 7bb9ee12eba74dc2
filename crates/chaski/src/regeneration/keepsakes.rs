//! Copies of files that may hold the user's work, so that replacing them loses nothing.

use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::digest;
use crate::Error;

/// Each file with its copy.
pub(crate) struct Keepsakes(Vec<(PathBuf, PathBuf)>);

impl Keepsakes {
    /// Copies each file into `folder`. The copy comes first, so that no interrupt loses it.
    pub fn take(files: &[PathBuf], folder: &Path) -> Result<Self, Error> {
        let mut copies = Vec::new();
        for (file, text) in files.iter().filter_map(|file| Some((file, fs::read(file).ok()?))) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let paths = (1..).map(|number| folder.join(format!("{name}.old-{number}")));
            let copy = paths.into_iter().find(|it| !it.exists()).expect("the names never end");
            fs::create_dir_all(folder).and_then(|()| fs::write(&copy, &text)).map_err(|error| {
                Error::input(format_args!("cannot write {}: {error}", copy.display()))
            })?;
            copies.push((file.clone(), copy));
        }
        Ok(Self(copies))
    }

    /// Removes the copies of files that have stayed the same, and gives a note for each other.
    pub fn notes(self) -> Vec<String> {
        let replaced = self.0.into_iter().filter(|(file, copy)| {
            let [now, before] = [file, copy].map(|it| fs::read(it).ok().map(digest));
            now != before || fs::remove_file(copy).is_err()
        });
        let note = |(file, copy): (PathBuf, PathBuf)| {
            format!(
                "{} is replaced; for any edits of yours, it is kept as {}",
                file.display(),
                copy.display()
            )
        };
        replaced.map(note).collect()
    }
}
