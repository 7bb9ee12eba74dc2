//! The file in which a finished shard says what it was asked to do.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::files::replace;
use crate::regeneration::digest;
use crate::{Error, Options};

const FILE_NAME: &str = "shard.json";
const FORMAT: u32 = 1;

/// All that shards must have in common. Budgets, seeds and engines may differ.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    sources: Vec<PathBuf>,
    compile_commands: Option<PathBuf>,
    flags: Vec<OsString>,
    link: Vec<PathBuf>,
    stubs: Vec<PathBuf>,
    stub: Vec<String>,
    functions: Vec<String>,
    requires: Vec<String>,
    exclude: Vec<String>,
    criteria: Vec<String>,
    public_only: bool,
    framework: String,
    property: Option<PathBuf>,
    target: Option<String>,
    runner: Option<String>,
    runner_link: Option<String>,
    runner_timeout: Option<NonZeroU64>,
    since: Option<String>,
    /// The digest of each file of `link` and `stubs`.
    linked_code: Vec<String>,
    /// With the digest of its text.
    configuration: Option<(PathBuf, String)>,
}

#[derive(Serialize, Deserialize)]
struct Document {
    format: u32,
    shard: Shard,
    order: Order,
}

fn configuration_of(options: &Options) -> Option<(PathBuf, String)> {
    let config = options.config.as_ref()?;
    Some((crate::layout::key(".".as_ref(), config.path()), digest(config.text())))
}

impl Order {
    pub fn of(options: &Options) -> Self {
        let it = options.clone();

        let linked = it.link.iter().chain(&it.stubs);
        Self {
            linked_code: linked.map(|path| digest(fs::read(path).unwrap_or_default())).collect(),
            sources: it.sources,
            compile_commands: it.compile_commands,
            flags: it.flags,
            link: it.link,
            stubs: it.stubs,
            stub: it.stub,
            functions: it.functions,
            requires: it.requires,
            exclude: it.exclude,
            criteria: it.criteria,
            public_only: it.public_only,
            framework: it.framework.name().into(),
            property: it.property,
            target: it.target,
            runner: it.runner,
            runner_link: it.runner_link,
            runner_timeout: it.runner_timeout,
            since: it.since,
            configuration: configuration_of(options),
        }
    }

    /// Those of the merge. `own` says where its results go.
    pub(super) fn options(&self, own: &Options) -> Result<Options, Error> {
        let configured = match &self.configuration {
            Some((path, _)) => Options::from_file(path)?,
            None => Options { justifications: own.justifications.clone(), ..Options::default() },
        };
        if let Some((path, _)) = &self.configuration
            && configuration_of(&configured) != self.configuration
        {
            let path = path.display();
            return Err(Error::input(format_args!("{path} has changed since the shards ran")));
        }
        let it = self.clone();
        Ok(Options {
            sources: it.sources,
            compile_commands: it.compile_commands,
            flags: it.flags,
            link: it.link,
            stubs: it.stubs,
            stub: it.stub,
            functions: it.functions,
            requires: it.requires,
            exclude: it.exclude,
            criteria: it.criteria,
            public_only: it.public_only,
            framework: it.framework.parse()?,
            property: it.property,
            target: it.target,
            runner: it.runner,
            runner_link: it.runner_link,
            runner_timeout: it.runner_timeout,
            since: it.since,
            out: own.out.clone(),
            tests: own.tests.clone(),
            accept: own.accept,
            jobs: own.jobs,
            show_progress: own.show_progress,
            cancel: own.cancel.clone(),
            // Nothing is searched or proved.
            engines: vec![crate::Engine::Fuzz],
            ..configured
        })
    }

    /// The names of the settings in which two differ.
    pub(super) fn differences(&self, other: &Self) -> Vec<String> {
        let [own, other] = [self, other].map(|it| serde_json::to_value(it).unwrap_or_default());
        let fields = own.as_object().into_iter().flatten();
        fields
            .filter(|(name, value)| other[name] != **value)
            .map(|it| it.0.replace('_', " "))
            .collect()
    }

    /// A folder counts as finished only while it has this file.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE_NAME).is_file()
    }

    pub fn withdraw(folder: &Path) -> Result<(), Error> {
        let path = folder.join(FILE_NAME);
        match fs::remove_file(&path) {
            Err(error) if Self::is_in(folder) => {
                Err(Error::input(format_args!("cannot remove {}: {error}", path.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn write(self, folder: &Path, shard: Shard) -> Result<(), Error> {
        let text = serde_json::to_string(&Document { format: FORMAT, shard, order: self })
            .map_err(|error| Error::input(format_args!("cannot describe the shard: {error}")))?;
        replace(&folder.join(FILE_NAME), (text + "\n").as_bytes())
    }

    pub(super) fn read(folder: &Path) -> Result<(Shard, Self), Error> {
        let path = folder.join(FILE_NAME);
        let problem = match fs::read(&path).map(|text| serde_json::from_slice(&text)) {
            Ok(Ok(Document { format: FORMAT, shard, order })) if shard.index < shard.count => {
                return Ok((shard, order));
            }
            Ok(_) => format!("{} is damaged, or a newer chaski wrote it", path.display()),
            Err(error) if error.kind() == ErrorKind::NotFound => format!(
                "{} is not the output folder of a `chaski gen --shard` that has finished",
                folder.display()
            ),
            Err(error) => format!("cannot read {}: {error}", path.display()),
        };
        Err(Error::input(problem))
    }
}
