//! The file beside a unit's tests from which a fresh clone writes the same tests again.
//!
//! It has one JSON value on each line, so that it merges and diffs by test and by function.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chaski_store::PortableCase;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Budget, Error, without_mark};

const FORMAT: u32 = 1;
const EXTENSION: &str = "inputs";
const ABOUT: &str =
    "The inputs of the tests beside this file, written by chaski. Commit it with them.";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Manifest {
    /// The way from the file's folder to the unit.
    pub source: String,
    /// The [`digest`] of each test file, by its name.
    pub files: BTreeMap<String, String>,
    /// The same for each linked file, by the way there.
    pub linked: BTreeMap<String, String>,
    /// The globs of `--stub`.
    pub stub: Vec<String>,
    /// A digest of the settings that decide which tests there are.
    pub context: String,
    /// The searches that this code has had in this context.
    pub searches: Vec<Search>,
    pub functions: Vec<Function>,
    /// The ids of objectives that have had a proof. It is sought again, and never taken on trust.
    pub proved: BTreeSet<String>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Search {
    /// A digest of the seed, the engines and the like.
    pub settings: String,
    #[serde(flatten)]
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effort {
    Milliseconds(u64),
    Steps(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: String,
    pub code: String,
    pub objectives: usize,
    /// The labels that are left to the user's own suite.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replayed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Test {
    pub name: String,
    /// The ids of the objectives that it is there for.
    pub covers: Vec<String>,
    /// What it is seen to change, call and use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reproducer: bool,
    pub input: PortableCase,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    format: u32,
    #[serde(default)]
    about: String,
    #[serde(default)]
    source: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    File { name: String, digest: String },
    Linked { name: String, digest: String },
    Stub(String),
    Context(String),
    Search(Search),
    Function(Function),
    Proved(String),
    Test(Test),
}

/// The same for a checkout with other line endings or a byte order mark.
pub(crate) fn digest(text: impl AsRef<[u8]>) -> String {
    let lines = without_mark(text.as_ref()).split(|byte| *byte == b'\n');
    let lines = Vec::from_iter(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)));
    format!("{:016x}", xxh3_64(&lines.join(&b'\n')))
}

impl Search {
    pub fn new(settings: String, budget: Budget) -> Self {
        let effort = match budget {
            Budget::Time(time) => {
                Effort::Milliseconds(time.as_millis().try_into().unwrap_or(u64::MAX))
            }
            Budget::Steps(steps) => Effort::Steps(steps),
        };
        Self { settings, effort }
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.settings == other.settings
            && match (self.effort, other.effort) {
                (Effort::Milliseconds(own), Effort::Milliseconds(other))
                | (Effort::Steps(own), Effort::Steps(other)) => own >= other,
                _ => false,
            }
    }
}

impl Manifest {
    pub fn path(folder: &Path, source: &Path) -> PathBuf {
        let stem = source.file_stem().unwrap_or_default();
        folder.join(OsString::from_iter(["test_".as_ref(), stem, ".".as_ref(), EXTENSION.as_ref()]))
    }

    /// The sources whose tests are in `root` or just below it, each with that subfolder.
    pub fn sources_below(root: &Path) -> Vec<(PathBuf, PathBuf)> {
        let mut placed = Self::named_below(root);
        placed.retain(|(source, _)| source.is_file());
        placed
    }

    /// The same, with those that are gone.
    pub fn named_below(root: &Path) -> Vec<(PathBuf, PathBuf)> {
        let entries = |folder: &Path| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path())
        };
        let mut files = Vec::from_iter(
            entries(root).flat_map(|it| entries(&it).chain([it.clone()]).collect::<Vec<_>>()),
        );
        files.retain(|file| file.extension().is_some_and(|it| it == EXTENSION));
        files.sort();
        let placed = files.iter().filter_map(|file| {
            let (folder, text) = (file.parent()?, fs::read(file).ok()?);
            let first = without_mark(&text).split(|byte| *byte == b'\n').next()?;
            let source = folder.join(serde_json::from_slice::<Heading>(first).ok()?.source);
            Some((source, folder.strip_prefix(root).ok()?.to_owned()))
        });
        placed.collect()
    }

    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        match fs::read(path) {
            Ok(text) => Self::parse(&String::from_utf8_lossy(without_mark(&text)))
                .map(Some)
                .map_err(|(line, problem)| {
                    Error::input(format_args!(
                        "{}:{line}: {problem}; restore the file, or start afresh with --fresh",
                        path.display()
                    ))
                }),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => {
                Err(Error::input(format_args!("cannot read {}: {error}", path.display())))
            }
        }
    }

    fn parse(text: &str) -> Result<Self, (usize, &'static str)> {
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        if let Some((number, _)) = lines.clone().find(|(_, line)| line.starts_with("<<<<<<<")) {
            return Err((number, "this is a merge conflict, of which either side will do"));
        }
        let heading = lines.next().and_then(|(_, line)| serde_json::from_str::<Heading>(line).ok());
        let mut manifest = match heading {
            Some(Heading { format: FORMAT, source, .. }) => Self { source, ..Self::default() },
            Some(_) => return Err((1, "a newer chaski wrote this")),
            None => return Err((1, "this is not a file of chaski's inputs")),
        };
        for (number, line) in lines {
            match serde_json::from_str(line) {
                Ok(Line::File { name, digest }) => drop(manifest.files.insert(name, digest)),
                Ok(Line::Linked { name, digest }) => drop(manifest.linked.insert(name, digest)),
                Ok(Line::Stub(glob)) => manifest.stub.push(glob),
                Ok(Line::Context(context)) => manifest.context = context,
                Ok(Line::Search(search)) => manifest.searches.push(search),
                Ok(Line::Function(function)) => manifest.functions.push(function),
                Ok(Line::Proved(id)) => drop(manifest.proved.insert(id)),
                Ok(Line::Test(test)) if test.input.is_intact() => manifest.tests.push(test),
                _ => return Err((number, "this line is damaged")),
            }
        }
        Ok(manifest)
    }

    /// A file that says the same already is left alone.
    pub fn write(self, path: &Path) -> Result<(), Error> {
        let Self { source, files, linked, stub, context, searches, functions, proved, tests } =
            self;
        let lines = (files.into_iter().map(|(name, digest)| Line::File { name, digest }))
            .chain(linked.into_iter().map(|(name, digest)| Line::Linked { name, digest }))
            .chain(stub.into_iter().map(Line::Stub))
            .chain([Line::Context(context)])
            .chain(searches.into_iter().map(Line::Search))
            .chain(functions.into_iter().map(Line::Function))
            .chain(proved.into_iter().map(Line::Proved))
            .chain(tests.into_iter().map(Line::Test));
        let heading =
            serde_json::to_string(&Heading { format: FORMAT, about: ABOUT.into(), source });
        let lines = [heading].into_iter().chain(lines.map(|line| serde_json::to_string(&line)));
        let text: String = lines
            .map(|it| it.map(|it| it + "\n"))
            .collect::<Result<_, _>>()
            .map_err(Error::internal)?;
        if fs::read(path).is_ok_and(|old| digest(old) == digest(&text)) {
            return Ok(());
        }
        crate::files::replace(path, text.as_bytes())
    }
}
