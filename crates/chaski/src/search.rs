//! The way of one unit through the front end, the engines and the test writer.

use std::path::{Path, PathBuf};
use std::{panic, thread};

use chaski_engines::Settings;
use chaski_exec::Program;
use chaski_front::Analysed;
use chaski_model::findings::Findings;
use chaski_model::record::{Runnable, Suite, UnitRecord};
use chaski_model::test::{Confirm, Test, Verdict};
use chaski_model::unit::FunctionId;
use chaski_solve::Backend;
use chaski_suite::{Native, Plan, Published};

use crate::compiler::{Compiler, source_line};
use crate::options::parse_criteria;
use crate::progress::Progress;
use crate::scope::Scope;
use crate::{Budget, Engine, Error, Options, layout};

pub(crate) struct Searcher<'a> {
    options: &'a Options,
    compiler: Compiler,
    solver: Option<Backend>,
    solver_version: Option<String>,
    progress: Progress,
}

/// A unit that is ready to be searched.
pub(crate) struct Job<'a> {
    pub path: &'a Path,
    pub analysed: Analysed,
    pub scope: Scope,
}

impl Job<'_> {
    pub fn objectives(&self) -> usize {
        self.analysed.unit.objectives.len()
    }
}

impl<'a> Searcher<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Error> {
        let criteria = parse_criteria(&options.criteria)?;
        let compiler = Compiler::new(criteria, &options.flags, &options.link)?;
        let solver = options.uses(Engine::Concolic).then(Backend::find).transpose();
        let solver = solver.map_err(without_solver)?;
        Ok(Self {
            options,
            compiler,
            solver,
            solver_version: None,
            progress: Progress::new(options),
        })
    }

    /// Gives an outcome for each path. The tools are asked for their versions meanwhile, since
    /// starting them takes a good part of a small run.
    pub fn analyse(&mut self, paths: &[&Path]) -> Result<Vec<Result<Analysed, Error>>, Error> {
        let (outcomes, version) = thread::scope(|scope| {
            let version = scope.spawn(|| {
                self.compiler.toolchain.version();
                self.solver.as_ref().map(Backend::version).transpose()
            });
            let analyse =
                |path: &&Path| self.begin(path).and_then(|()| self.compiler.analyse(path));
            (paths.iter().map(analyse).collect(), version.join())
        });
        let version = version.unwrap_or_else(|payload| panic::resume_unwind(payload));
        self.solver_version = version.map_err(without_solver)?;
        Ok(outcomes)
    }

    /// Searches the unit, and writes its tests into `subfolder` of the output folder.
    pub fn search(
        &self,
        job: Job,
        budget: Budget,
        subfolder: PathBuf,
    ) -> Result<UnitRecord, Error> {
        let Job { path, analysed: Analysed { unit, module, fingerprint, .. }, scope } = job;
        self.begin(path)?;
        let program = Program::new(unit, self.compiler.link(path, module)?);
        let settings = self.settings(scope.entries, budget);
        let (findings, published) = self.write_tests(path, &program, &settings, &subfolder)?;

        let key = layout::key(&self.options.out, path);
        let mut provenance = self.compiler.provenance(path, key, fingerprint);
        provenance.tools.extend(self.solver_version.clone().map(|version| ("z3".into(), version)));
        let mut record = UnitRecord::new(provenance, program.unit(), &findings, source_line);
        record.faults.iter_mut().for_each(|fault| self.compiler.respell(path, &mut fault.location));
        record.objectives.extend(scope.set_aside);
        record.suite = Some(suite(subfolder, published));
        Ok(record)
    }

    /// After an interrupt no unit is begun, or an empty suite would replace its earlier one.
    fn begin(&self, path: &Path) -> Result<(), Error> {
        self.progress.compiling(path);
        if self.options.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    fn settings(&self, entries: Vec<FunctionId>, budget: Budget) -> Settings {
        Settings {
            entries,
            budget: budget.for_engines(),
            seed: self.options.seed,
            jobs: self.options.job_count(),
            engines: self.options.chosen_engines(),
            public_only: self.options.public_only,
            solver: self.solver.clone(),
            cancel: self.options.cancel.clone(),
        }
    }

    fn write_tests(
        &self,
        path: &Path,
        program: &Program,
        settings: &Settings,
        subfolder: &Path,
    ) -> Result<(Findings, Published), Error> {
        let tests_folder: PathBuf = self.options.out.join(subfolder).components().collect();
        std::fs::create_dir_all(&tests_folder).map_err(|error| {
            Error::input(format_args!("cannot make the folder {}: {error}", tests_folder.display()))
        })?;
        let plan = Plan {
            toolchain: &self.compiler.toolchain,
            source: &self.compiler.source(path),
            linked: &self.compiler.linked_sources(path),
            unit: program.unit(),
            criteria: &self.compiler.criteria,
            tests_folder: &tests_folder,
            stubbed: &program.stubbed(),
            undefined_globals: &program.undefined_globals(),
            foreign_symbols: &program.foreign_symbols(),
            linked_allocations_can_fail: program.linked_allocations_can_fail(),
            jobs: settings.jobs,
        };
        let mut native = Native::new(plan).map_err(Error::suite)?;
        self.begin(path)?;
        self.progress.searching(program.unit().objectives.len());
        let findings = if settings.entries.is_empty() {
            Findings::default()
        } else {
            let mut confirm = Uninterrupted { inner: &mut native, options: self.options };
            chaski_engines::generate(program, settings, &mut confirm, &self.progress)
                .map_err(Error::suite)?
        };
        let published = native.publish(&findings.tests).map_err(Error::suite)?;
        Ok((findings, published))
    }
}

/// Ctrl-C at a terminal also kills a compiler that is running just then. What has been found is
/// still wanted, so a confirmation that it cuts short is begun again.
struct Uninterrupted<'a, C> {
    inner: &'a mut C,
    options: &'a Options,
}

impl<C: Confirm> Confirm for Uninterrupted<'_, C> {
    type Error = C::Error;

    fn confirm(&mut self, tests: &[Test]) -> Result<Vec<Verdict>, C::Error> {
        let was_cancelled = self.options.is_cancelled();
        match self.inner.confirm(tests) {
            Err(_) if !was_cancelled && self.options.is_cancelled() => self.inner.confirm(tests),
            outcome => outcome,
        }
    }
}

fn without_solver(error: chaski_solve::Error) -> Error {
    Error::input(format_args!("{error}\nWith `--engines fuzz`, chaski needs no solver."))
}

fn suite(subfolder: PathBuf, published: Published) -> Suite {
    let Published { test_file, test_command, faults_file, faults_command } = published;
    let faults = faults_file.zip(faults_command).map(|(file, command)| Runnable { file, command });
    Suite { subfolder, tests: Runnable { file: test_file, command: test_command }, faults }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering;

    use super::*;

    /// Fails once, perhaps because of an interrupt.
    struct Flaky<'a> {
        interrupts: Option<&'a Options>,
        has_failed: bool,
    }

    impl Confirm for Flaky<'_> {
        type Error = ();

        fn confirm(&mut self, _: &[Test]) -> Result<Vec<Verdict>, ()> {
            if let Some(options) = self.interrupts {
                options.cancel.store(true, Ordering::Relaxed);
            }
            if std::mem::replace(&mut self.has_failed, true) { Ok(Vec::new()) } else { Err(()) }
        }
    }

    #[test]
    fn only_a_confirmation_that_an_interrupt_cut_short_is_repeated() {
        let options = &Options::new(["a.c"]);
        let outcomes = [None, Some(options), Some(options)].map(|interrupts| {
            let inner = &mut Flaky { interrupts, has_failed: false };
            Uninterrupted { inner, options }.confirm(&[]).is_ok()
        });
        assert_eq!(outcomes, [false, true, false]);
    }
}
