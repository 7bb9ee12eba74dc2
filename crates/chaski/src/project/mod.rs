//! The files of a run, each with its flags. All paths hold for the current folder.

mod database;
pub(crate) mod flags;
mod paths;
mod platforms;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chaski_front::{Platform, Source, Toolchain};
use flags::Sieve;
pub(crate) use paths::Move;
use platforms::{Build, Platforms};

use crate::layout::real_path;
use crate::{Error, Options};

pub(crate) struct Project {
    /// What the compile commands list, each file once. It is empty without them.
    entries: Vec<Entry>,
    positions: HashMap<PathBuf, usize>,
    /// For all files, if there are no compile commands.
    plain: Build,
    pub directory: PathBuf,
    /// The flags of the compile commands that clang does not take.
    pub dropped_flags: Vec<String>,
}

struct Entry {
    path: PathBuf,
    /// Or why the file cannot be worked on.
    build: Result<Build, String>,
}

impl Project {
    pub fn new(options: &Options, toolchain: &Toolchain) -> Result<Self, Error> {
        let directory = std::env::current_dir().map_err(|error| {
            Error::input(format_args!("cannot use the current folder: {error}"))
        })?;
        let listed = options.compile_commands.as_deref().map(database::read).transpose()?;
        let (mut entries, mut positions) = (Vec::<database::Entry>::new(), HashMap::new());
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
        let mut platforms = Platforms::new(toolchain, options.target.as_deref());
        let mut build = |compiler: Option<&Path>, mut own: Vec<OsString>| {
            let mut common = options.flags.clone();
            let platform = platforms.settle(compiler, &mut own, &mut common)?;
            Ok::<_, String>(Build { flags: [sieve.sift(&own), common].concat(), platform })
        };
        let plain = match entries.is_empty() {
            true => build(None, Vec::new()).map_err(Error::input)?,
            false => Build { flags: Vec::new(), platform: None },
        };
        let entries = entries.into_iter().map(|database::Entry { path, compiler, flags }| Entry {
            path,
            build: flags.and_then(|flags| build(compiler.as_deref(), flags)),
        });
        let entries = entries.collect();
        Ok(Self { entries, positions, plain, directory, dropped_flags: sieve.refused() })
    }

    /// The files of the compile commands.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| entry.path.as_path())
    }

    /// A unit, or a file of the compile commands.
    pub fn source(&self, path: &Path) -> Result<Source, Error> {
        let flags = self.build(path)?.flags.clone();
        Ok(Source { path: path.into(), flags, directory: self.directory.clone() }.fitted())
    }

    /// The machine that it is for, unless that is this one.
    pub fn platform(&self, path: &Path) -> Option<Arc<Platform>> {
        self.build(path).ok()?.platform.clone()
    }

    fn build(&self, path: &Path) -> Result<&Build, Error> {
        Ok(match self.entry(path).map(|entry| &entry.build) {
            Some(Ok(build)) => build,
            Some(Err(reason)) => {
                return Err(Error::input(format_args!("{}: {reason}", path.display())));
            }
            None if self.entries.is_empty() => &self.plain,
            None => {
                return Err(Error::input(format_args!(
                    "{} is not in the compile commands; leave out -p, and give its flags after --",
                    path.display()
                )));
            }
        })
    }

    /// A file to link with `unit`, whose flags it takes if it has none of its own.
    pub fn source_beside(&self, path: &Path, unit: &Source) -> Result<Source, Error> {
        match self.entry(path) {
            Some(_) => self.source(path),
            // The unit's flags lack the standard of the other language.
            None if self.entries.is_empty() && unit.is_cxx() != Source::is_cxx_path(path) => {
                Ok(Source { flags: self.plain.flags.clone(), ..unit.clone() }.beside(path))
            }
            None => Ok(unit.beside(path)),
        }
    }

    fn entry(&self, path: &Path) -> Option<&Entry> {
        self.positions.get(&real_path(path)).map(|position| &self.entries[*position])
    }
}
