//! `chaski.toml`: finding it, reading it, and pointing at its lines.

mod directions;
mod labels;
mod schema;
mod template;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chaski_model::objective::Location;
pub(crate) use directions::Directions;
use schema::{Document, FORMAT, Preamble, Text};
use serde::de::DeserializeOwned;
pub(crate) use template::template;

use crate::layout::real_path;
use crate::options::{DEFAULT_OUT, parse_criteria};
use crate::project::Move;
use crate::{Budget, Error, Options, Solver, scope, without_mark};

pub(crate) const FILE_NAME: &str = "chaski.toml";

#[derive(Debug)]
pub(crate) struct Config {
    path: PathBuf,
    text: String,
    document: Document,
}

/// The file in the current folder, or in the nearest one above it.
pub(crate) fn find() -> Option<PathBuf> {
    let depth = std::env::current_dir().ok()?.ancestors().count();
    (0..depth).map(|up| PathBuf::from("../".repeat(up) + FILE_NAME)).find(|path| path.is_file())
}

impl Config {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|error| {
            Error::input(format_args!("cannot read {}: {error}", path.display()))
        })?;
        let text = String::from_utf8_lossy(without_mark(&bytes)).into_owned();
        let mut config = Self { path: path.into(), text, document: Document::default() };
        if let Err(error) = str::from_utf8(without_mark(&bytes)) {
            return Err(
                config.error(error.valid_up_to()..0, "this is not UTF-8, which TOML must be")
            );
        }
        match config.parse::<Preamble>()?.format {
            Some(format) if *format.get_ref() == FORMAT => config.document = config.parse()?,
            Some(format) => {
                return Err(config.error(
                    format.span(),
                    &format!("this version of chaski reads only format {FORMAT}"),
                ));
            }
            None => {
                return Err(
                    config.error(0..0, &format!("the file must start with `format = {FORMAT}`"))
                );
            }
        }
        Ok(config)
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let message =
                error.message().trim().replace("unknown field", "unknown key").replace('\n', "; ");
            self.error(error.span().unwrap_or_default(), &message)
        })
    }

    /// Where `span` starts.
    fn location(&self, span: Range<usize>) -> Location {
        let before = self.text.get(..span.start).unwrap_or_default();
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let (line, column) = (before.matches('\n').count() + 1, before.len() - start + 1);
        Location { file: self.path.clone(), line: line as u32, column: column as u32 }
    }

    /// An error that shows the line in which `span` starts.
    fn error(&self, span: Range<usize>, message: &str) -> Error {
        let location = self.location(span);
        let text = self.text.lines().nth(location.line as usize - 1).unwrap_or_default();
        let shown = chaski_report::snippet("error", message, &location, Some(text.as_bytes()), &[]);
        Error::input(shown.trim_start_matches("error: "))
    }

    /// What its paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn out(&self) -> PathBuf {
        self.folder().join(self.document.project.out.as_deref().unwrap_or(DEFAULT_OUT))
    }

    pub fn justifications(&self) -> PathBuf {
        let name = self.document.project.justifications.as_deref();
        self.folder().join(name.unwrap_or(crate::justifications::FILE_NAME))
    }

    pub fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        self.files(&self.document.project.sources)
    }

    pub fn solver(&self) -> Result<Solver, Error> {
        Ok(self
            .each(self.document.project.solver.as_slice(), str::parse)?
            .pop()
            .unwrap_or_default())
    }

    pub fn into_options(self) -> Result<Options, Error> {
        let project = &self.document.project;
        let time = project.time.as_ref().map(|time| {
            Budget::seconds(*time.get_ref()).map_err(|problem| self.error(time.span(), problem))
        });
        let steps = project.steps.map(|steps| Budget::Steps(steps.get()));
        let glob = |text: &str| scope::pattern(text).map(|_| text.to_owned());
        let criterion = |text: &str| parse_criteria(&[text.into()]).map(|_| text.to_owned());
        let flags = match self.folder().as_os_str().is_empty() {
            true => project.flags.iter().map(Into::into).collect(),
            false => self.way_here().flags(&project.flags),
        };
        let options = Options {
            compile_commands: project.compile_commands.as_ref().map(|it| self.folder().join(it)),
            flags,
            link: self.files(&project.link)?,
            stubs: self.files(&project.stubs)?,
            stub: self.each(&project.stub, glob)?,
            functions: self.each(&project.functions, glob)?,
            exclude: self.each(&project.exclude, glob)?,
            criteria: self.each(&project.criteria, criterion)?,
            engines: self.each(&project.engines, str::parse)?,
            solver: self.solver()?,
            budget: steps.or(time.transpose()?).unwrap_or_default(),
            seed: project.seed,
            public_only: project.public_only,
            out: self.out(),
            tests: project.tests.as_ref().map(|it| self.folder().join(it)),
            framework: self
                .each(project.framework.as_slice(), str::parse)?
                .pop()
                .unwrap_or_default(),
            target: project.target.clone(),
            runner: project.runner.clone(),
            runner_link: project.runner_link.clone(),
            runner_timeout: project.runner_timeout,
            justifications: Some(self.justifications()),
            ..Options::new(self.sources()?)
        };
        Ok(Options { config: Some(Arc::new(self)), ..options })
    }

    fn way_here(&self) -> Move {
        Move::new(self.folder(), ".".as_ref(), FILE_NAME.as_ref())
    }

    fn each<T>(
        &self,
        texts: &[Text],
        read: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let read = |text: &Text| {
            read(text.get_ref()).map_err(|error| self.error(text.span(), &error.to_string()))
        };
        texts.iter().map(read).collect()
    }

    /// Each is the name of a file, or else a glob that matches some.
    fn files(&self, globs: &[Text]) -> Result<Vec<PathBuf>, Error> {
        let (folder, here) = (self.folder(), self.way_here());
        let matches = self.each(globs, |text| {
            if folder.join(text).exists() {
                return Ok(vec![here.path(text.as_ref())]);
            }
            scope::pattern(text)?;
            let whole = Path::new(&glob::Pattern::escape(
                &real_path(&Path::new(".").join(folder)).to_string_lossy(),
            ))
            .join(text);
            let found = glob::glob(&whole.to_string_lossy()).into_iter().flatten().flatten();
            let found: Vec<_> = found.map(|path| here.path(&path)).collect();
            if found.is_empty() {
                Err(Error::input(format_args!("no file matches `{text}`")))
            } else {
                Ok(found)
            }
        })?;
        Ok(matches.concat())
    }
}
