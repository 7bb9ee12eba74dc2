//! The first part of a run: which sources there are, and what each offers to search.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use chaski_front::Analysed;
use chaski_model::record::Skipped;

use crate::compiler::Compiler;
use crate::layout::{self, real_path};
use crate::progress::Progress;
use crate::scope::Selection;
use crate::search::Job;
use crate::solver::Found;
use crate::{Error, ErrorKind, Options};

/// The sources that could not be worked on, and why.
#[derive(Default)]
pub(crate) struct Failures(pub Vec<(PathBuf, Error)>);

pub(crate) struct Units {
    /// They have no subfolders yet.
    pub jobs: Vec<Job>,
    pub failures: Failures,
    pub notes: Vec<String>,
}

impl Units {
    /// [`Self::prepare`], with the tools that a run needs.
    pub fn with_tools(
        options: &Options,
        progress: &Progress,
        solver: fn(&Options) -> Result<Found, Error>,
    ) -> Result<(Compiler, Found, Self), Error> {
        let mut compiler = Compiler::new(options)?;
        // The tools are asked for their versions meanwhile, which takes a good part of a small run.
        let (units, versions) = thread::scope(|scope| {
            let toolchain = compiler.toolchain.clone();
            let versions = scope.spawn(|| {
                toolchain.version();
                (solver(options), toolchain)
            });
            let _line = progress.compiling("sources");
            (Self::prepare(&mut compiler, options), versions.join())
        });
        let (solver, toolchain) = versions.unwrap_or_else(|payload| panic::resume_unwind(payload));
        compiler.toolchain = toolchain;
        let (solver, mut units) = (solver?, units?);
        units.notes.extend(solver.note.clone());
        Ok((compiler, solver, units))
    }

    /// Analyses the sources, checks all that the user has named, and picks the entry points.
    pub fn prepare(compiler: &mut Compiler, options: &Options) -> Result<Self, Error> {
        let selection = Selection::new(options)?;
        let paths = paths(compiler, options, &selection)?;
        let mut failures = Failures::default();
        let outcomes = compiler.analyse_all(&paths, options);
        let mut units = failures.survivors(paths.into_iter().zip(outcomes))?;

        let all: Vec<_> = units.iter().collect();
        let others = left_out(compiler, options, &all, &failures)?;
        // A function whose precondition does not compile is not callable, so that is told first.
        let checked = compiler.directions.check(compiler, &all, &others).and_then(|()| {
            selection.check(&Vec::from_iter(all.iter().map(|analysed| &analysed.unit)))
        });
        // What is missed may well be in a source that failed, so those are told too.
        checked.map_err(|error| failures.as_one(Some(error)))?;

        let first = all.iter().find(|analysed| selection.wants(&analysed.unit)).unwrap_or(&all[0]);
        let unlinkable = compiler.prepare_linking(&first.unit.source, options)?;
        let stubbed = compiler.seams.check(&Vec::from_iter(all.iter().map(|it| &it.unit)));
        stubbed.map_err(|error| failures.as_one(Some(error)))?;
        units.retain(|analysed| selection.wants(&analysed.unit));
        let notes = notes(compiler, unlinkable, &failures);
        let jobs = units.into_iter().map(|mut analysed| {
            let entries = selection.narrow(&mut analysed, compiler);
            (
                analysed.unit.source.clone(),
                entries.map(|(entries, others)| Job {
                    analysed,
                    entries,
                    others,
                    subfolder: PathBuf::new(),
                }),
            )
        });
        Ok(Self { jobs: failures.survivors(jobs)?, failures, notes })
    }
}

fn paths(
    compiler: &Compiler,
    options: &Options,
    selection: &Selection,
) -> Result<Vec<PathBuf>, Error> {
    let mut paths = options.sources.clone();
    if paths.is_empty() {
        let stubs: Vec<_> = options.stubs.iter().map(|path| real_path(path)).collect();
        paths.extend(
            compiler.project.files().filter(|it| !stubs.contains(&real_path(it))).map(Into::into),
        );
    }
    if paths.is_empty() {
        return Err(Error::input(
            "there is no source: name C or C++ files, give -p with a compile_commands.json, or list \
             `sources` in chaski.toml",
        ));
    }
    let mut seen = HashSet::new();
    paths.retain(|path| !selection.excludes_file(path) && seen.insert(real_path(path)));
    if paths.is_empty() {
        Err(Error::input("there is no source that is not excluded"))
    } else {
        Ok(paths)
    }
}

/// The files of the project that are not among `units`.
fn left_out(
    compiler: &Compiler,
    options: &Options,
    units: &[&Analysed],
    failures: &Failures,
) -> Result<Vec<PathBuf>, Error> {
    let Some(config) = &options.config else { return Ok(Vec::new()) };
    let mut files = config.sources()?;
    files.extend(options.sources.iter().chain(&options.link).chain(&options.stubs).cloned());
    files.extend(
        failures
            .0
            .iter()
            .map(|(path, _)| path.clone())
            .chain(compiler.project.files().map(Into::into)),
    );
    let mut seen: HashSet<_> =
        units.iter().map(|analysed| real_path(&analysed.unit.source)).collect();
    files.retain(|path| seen.insert(real_path(path)));
    Ok(files)
}

fn notes(compiler: &Compiler, unlinkable: Vec<PathBuf>, failures: &Failures) -> Vec<String> {
    let flags = &compiler.project.dropped_flags;
    let dropped = (!flags.is_empty()).then(|| {
        format!(
            "these flags of the compile commands are dropped, since clang does not take them: {}",
            flags.join(" ")
        )
    });
    let is_untold =
        |path: &PathBuf| failures.0.iter().all(|(told, _)| real_path(told) != real_path(path));
    let unlinked = unlinkable
        .into_iter()
        .filter(is_untold)
        .map(|path| format!("{} does not compile, so what it defines is stubbed", path.display()));
    dropped.into_iter().chain(unlinked).chain(compiler.seams.note()).collect()
}

impl Failures {
    /// Notes the failures and gives the rest, of which there must be one.
    pub fn survivors<T>(
        &mut self,
        outcomes: impl IntoIterator<Item = (PathBuf, Result<T, Error>)>,
    ) -> Result<Vec<T>, Error> {
        let mut survivors = Vec::new();
        for (path, outcome) in outcomes {
            match outcome {
                Ok(survivor) => survivors.push(survivor),
                Err(error) => self.0.push((path, error)),
            }
        }
        if survivors.is_empty() { Err(self.as_one(None)) } else { Ok(survivors) }
    }

    pub fn skipped(&self, out: &Path) -> Vec<Skipped> {
        let skipped = self.0.iter().map(|(path, error)| Skipped {
            key: layout::key(out, path),
            source: path.into(),
            reason: error.to_string(),
        });
        skipped.collect()
    }

    fn as_one(&self, last: Option<Error>) -> Error {
        let errors: Vec<_> = last.iter().chain(self.0.iter().map(|failure| &failure.1)).collect();
        let is_internal = errors.iter().all(|error| error.kind() == ErrorKind::Internal);
        let mut messages: Vec<_> = errors.iter().map(ToString::to_string).collect();
        messages.dedup();
        Error::new(
            if is_internal { ErrorKind::Internal } else { ErrorKind::Input },
            messages.join("\n"),
        )
    }
}
