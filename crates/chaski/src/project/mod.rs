//! The files of a run, each with its flags. All paths hold for the current folder.

mod database;
pub(crate) mod flags;
mod paths;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use chaski_front::{Source, Toolchain};
use database::Entry;
use flags::Sieve;
pub(crate) use paths::Move;

use crate::layout::real_path;
use crate::{Error, Options};

pub(crate) struct Project {
    /// What the compile commands list, each file once. It is empty without them.
    entries: Vec<Entry>,
    positions: HashMap<PathBuf, usize>,
    /// For all files.
    flags: Vec<OsString>,
    pub directory: PathBuf,
    /// The flags of the compile commands that clang does not take.
    pub dropped_flags: Vec<String>,
}

impl Project {
    pub fn new(options: &Options, toolchain: &Toolchain) -> Result<Self, Error> {
        let directory = std::env::current_dir().map_err(|error| {
            Error::input(format_args!("cannot use the current folder: {error}"))
        })?;
        let listed = options.compile_commands.as_deref().map(database::read).transpose()?;
        let (mut entries, mut positions) = (Vec::<Entry>::new(), HashMap::new());
        // Of the commands for one file, the first that can be used counts.
        for entry in listed.into_iter().flatten() {
            let position = *positions.entry(real_path(&entry.path)).or_insert(entries.len());
            match entries.get_mut(position) {
                None => entries.push(entry),
                Some(first) if first.flags.is_err() && entry.flags.is_ok() => *first = entry,
                Some(_) => {}
            }
        }
        let mut sieve = Sieve::new(toolchain.clang());
        for flags in entries.iter_mut().filter_map(|entry| entry.flags.as_mut().ok()) {
            *flags = sieve.sift(flags);
        }
        let (flags, dropped_flags) = (options.flags.clone(), sieve.refused());
        Ok(Self { entries, positions, flags, directory, dropped_flags })
    }

    /// The files of the compile commands.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.path.as_path())
    }

    /// A unit, or a file of the compile commands.
    pub fn source(&self, path: &Path) -> Result<Source, Error> {
        let own = match self.entry(path).map(|entry| &entry.flags) {
            Some(Ok(flags)) => flags.as_slice(),
            Some(Err(reason)) => {
                return Err(Error::input(format_args!("{}: {reason}", path.display())));
            }
            None if self.entries.is_empty() => &[],
            None => {
                return Err(Error::input(format_args!(
                    "{} is not in the compile commands; leave out -p, and give its flags after --",
                    path.display()
                )));
            }
        };
        let flags = [own, &self.flags].concat();
        Ok(Source { path: path.into(), flags, directory: self.directory.clone() })
    }

    /// A file to link with `unit`, whose flags it takes if it has none of its own.
    pub fn source_beside(&self, path: &Path, unit: &Source) -> Result<Source, Error> {
        match self.entry(path) {
            Some(_) => self.source(path),
            None => Ok(Source { path: path.into(), ..unit.clone() }),
        }
    }

    fn entry(&self, path: &Path) -> Option<&Entry> {
        self.positions.get(&real_path(path)).map(|position| &self.entries[*position])
    }
}
