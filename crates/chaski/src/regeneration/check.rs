//! Tries the tests that were written before on the code as it is now. It writes to no folder of the
//! user's.

use std::fs;
use std::path::{Component, Path, PathBuf};

use chaski_exec::{Outcome, Program, Runner};

use chaski_store::Porter;

use super::effects::{self, MAX_STEPS};
use super::manifest::{Manifest, digest};
use super::{Change, ChangeKind, Unfinished};
use crate::Error;
use crate::search::{Job, Searcher};

/// What a unit's folder holds from earlier runs, and how that fares now.
#[derive(Default)]
pub(crate) struct Earlier {
    pub manifest: Option<Manifest>,
    pub changes: Vec<Change>,
    /// The files that may hold something of the user's.
    pub edited: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl Earlier {
    pub fn check(searcher: &Searcher, job: &Job) -> Result<Self, Error> {
        let (options, source) = (searcher.options, job.path());
        options.go_on()?;
        // Tests that move to a folder of their own are still held to what they expected.
        let [own, former] = [options.tests_folder(), &options.out]
            .map(|root| PathBuf::from_iter(root.join(&job.subfolder).components()));
        let is_new = chaski_suite::earlier_tests(&own, source).is_none();
        let has_moved = is_new && chaski_suite::earlier_tests(&former, source).is_some();
        let folder = if has_moved { former } else { own };
        let manifest = match Manifest::read(&Manifest::path(&folder, source)) {
            Err(_) if options.fresh => None,
            read => read?,
        };
        let mut earlier = Self { manifest, ..Self::default() };
        let file = chaski_suite::earlier_tests(&folder, source);
        if !has_moved {
            earlier.find_edits(&folder, source, file.as_deref());
            if Unfinished::of(options, source).is_marked() {
                earlier.changes.clear();
            }
        }
        if let Some(file) = file {
            let line = searcher.progress.compiling(source.display());
            line.set_message("running the earlier tests");
            earlier.run(searcher, job, &file)?;
        }
        Ok(earlier)
    }

    fn find_edits(&mut self, folder: &Path, source: &Path, tests: Option<&Path>) {
        let Some(manifest) = &self.manifest else {
            let name = tests.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
            let faults = tests.map(|it| it.with_file_name(name.replacen("test_", "faults_", 1)));
            self.edited.extend(tests.map(Into::into).into_iter().chain(faults));
            return;
        };
        let is_within =
            |name: &Path| name.components().all(|it| matches!(it, Component::Normal(_)));
        for (name, written) in manifest.files.iter().filter(|it| is_within(it.0.as_ref())) {
            let file = folder.join(name);
            match fs::read(&file) {
                Ok(text) if digest(&text) == *written => {}
                Ok(text) if !text.is_empty() => {
                    let text = "it was edited by hand, and would be replaced";
                    self.changes.push(Change::new(ChangeKind::Edited, source, &file, text));
                    self.edited.push(file);
                }
                _ => self.notes.push(format!(
                    "{} is missing, so it is written anew, for the code as it behaves now",
                    file.display()
                )),
            }
        }
    }

    fn run(&mut self, searcher: &Searcher, job: &Job, file: &Path) -> Result<(), Error> {
        let (analysed, source) = (&job.analysed, job.path());
        let (module, files) = searcher.compiler.link(&analysed.unit, analysed.module.clone())?;
        let (folder, code) = (file.with_file_name(""), (&analysed.unit, &files));
        if self
            .manifest
            .as_ref()
            .is_some_and(|it| it.is_only_rearranged(&folder, code, searcher.options))
        {
            self.notes.push(format!(
                "{} was for other stubs or linked files; as no code has changed, it is replaced without a run",
                file.display()
            ));
            return Ok(());
        }
        let program = Program::new(analysed.unit.clone(), module);
        let scratch = tempfile::TempDir::with_prefix("chaski-").map_err(|error| {
            Error::input(format_args!("cannot make a temporary folder: {error}"))
        })?;
        let (handlers, jobs) = (&analysed.assertion_handlers, searcher.options.job_count());
        let failures =
            searcher.with_plan(&program, &files, handlers, (scratch.path(), jobs), |plan| {
                chaski_suite::run_earlier(plan, file).map_err(Error::suite)
            })?;
        self.changes.extend(failures.into_iter().map(|it| Change::of(it, source, file)));
        self.interpret(&program, file);
        Ok(())
    }

    /// Finds what no failing test shows: new effects, and faults that have been mended.
    fn interpret(&mut self, program: &Program, file: &Path) {
        let (unit, mut runner) = (program.unit(), Runner::new(program));
        let porter = Porter::new(unit);
        for test in self.manifest.iter().flat_map(|it| &it.tests) {
            let case = porter.read(&test.input).filter(|case| {
                case.calls.iter().all(|call| program.can_enter(call.function))
                    && case.globals.iter().all(|(global, _)| program.can_set(*global))
            });
            let Some((seen, case)) =
                case.and_then(|it| Some((runner.observe(&it, MAX_STEPS)?, it)))
            else {
                continue;
            };
            let has_failed = self.changes.iter().any(|it| it.test.as_ref() == Some(&test.name));
            let mut new =
                effects::of((program, &mut runner), &case, &seen.checks, seen.printed.as_deref());
            new.retain(|effect| !test.effects.contains(effect));
            let (kind, text) = match seen.outcome {
                _ if has_failed => continue,
                _ if test.reproducer => {
                    let mended = format!("the fault that {} showed is mended", test.name);
                    self.notes.extend(seen.outcome.is_clean().then_some(mended));
                    continue;
                }
                // No sanitizer sees some faults, and the test would be dropped without a word.
                Outcome::Fault(kind, site) => {
                    let line = program.location(site).line;
                    (ChangeKind::Failure, format!("{} in line {line}", kind.describe()))
                }
                // A register that the test has no script for ends the run.
                Outcome::Invalid if new.iter().any(|it| it.starts_with("uses")) => {
                    new.retain(|effect| effect.starts_with("uses"));
                    (ChangeKind::Effect, format!("it now also {}", new.join(" and ")))
                }
                _ if new.is_empty() || !seen.outcome.is_clean() => continue,
                _ => (ChangeKind::Effect, format!("it now also {}", new.join(" and "))),
            };
            let change = Change::new(kind, &unit.source, file, text);
            self.changes.push(Change { test: Some(test.name.clone()), ..change });
        }
    }
}
