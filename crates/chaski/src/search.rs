//! The way of one unit through the linker, the engines and the test writer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chaski_engines::Settings;
use chaski_exec::Program;
use chaski_front::Analysed;
use chaski_model::findings::{self, Findings};
use chaski_model::objective::{Location, Objective};
use chaski_model::record::{Outcome, Runnable, Suite, UnitRecord};
use chaski_model::test::{Confirm, Test, Verdict};
use chaski_model::unit::FunctionId;
use chaski_store::Recipe;
use chaski_suite::{Native, ObjectCache, Plan, Published};

use crate::budget::Share;
use crate::compiler::{Compiler, Files, source_line};
use crate::ledger::HeadStart;
use crate::progress::{Progress, UnitProgress};
use crate::solver::Found;
use crate::{Error, Options, build_files, layout};

pub(crate) struct Searcher<'a> {
    pub options: &'a Options,
    pub compiler: &'a Compiler,
    pub progress: &'a Progress,
    pub solver: &'a Found,
    pub objects: ObjectCache,
}

/// A unit that is ready to be searched.
pub(crate) struct Job {
    pub analysed: Analysed,
    pub entries: Vec<FunctionId>,
    /// The objectives that `-f` leaves out. What earlier runs have done for them is kept.
    pub others: Vec<Objective>,
    /// Of the output folder, for its tests.
    pub subfolder: PathBuf,
}

pub(crate) struct Searched {
    pub record: UnitRecord,
    /// How many of its objectives, from the first, this run has asked for.
    pub asked: usize,
    pub remarks: Remarks,
    pub recipe: Recipe,
    pub program: Program,
    pub progress: findings::Progress,
    /// How much of the budget it took.
    pub time: Duration,
}

pub(crate) struct Remarks {
    pub note: Option<String>,
    /// The objectives that were proved uncoverable, and that a test then met.
    pub contradictions: Vec<String>,
}

impl Job {
    pub fn path(&self) -> &Path {
        &self.analysed.unit.source
    }

    pub fn objectives(&self) -> usize {
        self.analysed.unit.objectives.len()
    }
}

impl Searcher<'_> {
    /// Searches the unit, and writes its tests. After an interrupt no unit is begun, or an empty
    /// suite would replace its earlier one.
    pub fn search(&self, job: Job, start: HeadStart, share: Share) -> Result<Searched, Error> {
        let (Self { options, compiler, .. }, progress) = (self, self.progress.unit(job.path()));
        let Analysed { mut unit, module, fingerprint, assertion_handlers, .. } = job.analysed;
        let asked = unit.objectives.len();
        unit.objectives
            .extend(job.others.into_iter().filter(|it| start.outcomes.contains_key(&it.id)));
        options.go_on()?;
        let (module, files) = compiler.link(&unit, module)?;
        let program = Program::new(unit, module);
        let settings = Settings {
            replayed: start.replayed(program.unit()),
            earlier: start.progress,
            ..options.settings(&job.entries, self.solver, share)
        };
        let (mut findings, suite) = self.write_tests(
            &program,
            &files,
            &assertion_handlers,
            job.subfolder,
            settings,
            &progress,
        )?;

        let key = layout::key(&options.out, &files.unit.path);
        let linked = files.copies(&options.out.join(&suite.subfolder), None).linked;
        let recipe = build_files::recipe(&options.out, key.clone(), (&files.unit, &linked), &suite);
        let mut provenance = compiler.provenance(&files, key, fingerprint.clone());
        provenance.tools.extend(self.solver.tool.clone());
        files.respell_proofs(&mut findings.statuses);
        crate::paths::respell(&mut findings.insight.trees, &mut findings.insight.blockers, &files);
        let mut record =
            UnitRecord::new(provenance, program.unit(), &findings, start.replays, source_line);
        let premises = || files.premises(&fingerprint, program.unit(), &job.entries);
        start.proofs.add_to(&mut record, premises);
        record.faults.iter_mut().for_each(|fault| files.respell(&mut fault.location));
        record.insight.listings = crate::listings::of(&suite);
        record.suite = Some(suite);
        for objective in &mut record.objectives[asked..] {
            if let [Outcome::Unknown { .. }, earlier @ Outcome::Unknown { .. }] =
                [&objective.outcome, &start.outcomes[&objective.id]]
            {
                objective.outcome = earlier.clone();
            }
        }
        let note = (!start.built_otherwise.is_empty()).then(|| format!(
            "the replayed suite was built with other flags, so it does not count in these functions of {}: {}",
            files.unit.path.display(),
            Vec::from_iter(start.built_otherwise).join(", ")
        ));
        let contradictions = findings.contradictions.iter().map(|id| {
            let Objective { location: Location { file, line, column }, text, .. } =
                &program.unit().objectives[*id];
            format!("{}:{line}:{column}: {text}", file.display())
        });
        Ok(Searched {
            record,
            asked,
            remarks: Remarks { note, contradictions: contradictions.collect() },
            recipe,
            program,
            progress: findings.progress,
            time: progress.search_time(),
        })
    }

    /// Searches, and puts the confirmed tests into this subfolder of the output folder.
    pub fn write_tests(
        &self,
        program: &Program,
        files: &Files,
        assertion_handlers: &[FunctionId],
        subfolder: PathBuf,
        settings: Settings,
        progress: &UnitProgress,
    ) -> Result<(Findings, Suite), Error> {
        let Self { options, compiler, .. } = self;
        check_hinted_functions(program)?;
        let tests_folder: PathBuf = options.out.join(&subfolder).components().collect();
        let seams = compiler.seams.of(&files.unit);
        let copies = files.copies(&tests_folder, seams.as_deref());
        copies.write(&files.origin).map_err(Error::suite)?;
        let plan = Plan {
            toolchain: &compiler.toolchain,
            source: &files.unit,
            linked: &copies.linked,
            copies: Some(&copies),
            objects: &self.objects,
            unit: program.unit(),
            criteria: &compiler.criteria,
            tests_folder: &tests_folder,
            stubbed: &program.stubbed(),
            undefined_globals: &program.undefined_globals(),
            foreign_symbols: &program.foreign_symbols(),
            assertion_handlers: compiler.has_fault_assertions().then_some(assertion_handlers),
            linked_allocations_can_fail: program.linked_allocations_can_fail(),
            jobs: settings.jobs,
        };
        let mut native = Native::new(plan).map_err(Error::suite)?;
        options.go_on()?;
        let mut findings = self.find(program, settings, &mut native, progress)?;
        let all_seams = seams.iter().chain(files.linked_seams.iter().flatten());
        findings
            .guesses
            .extend(BTreeSet::from_iter(all_seams.flat_map(|it| crate::seams::guesses(it))));
        let published = native.publish(&findings.tests).map_err(Error::suite)?;
        Ok((findings, suite(subfolder, published)))
    }

    fn find(
        &self,
        program: &Program,
        settings: Settings,
        native: &mut Native,
        progress: &UnitProgress,
    ) -> Result<Findings, Error> {
        if settings.entries.is_empty() {
            return Ok(Findings::default());
        }
        progress.searching(program.unit().objectives.len());
        let mut confirm = Uninterrupted { inner: native, options: self.options };
        chaski_engines::generate(program, &settings, &mut confirm, progress).map_err(Error::suite)
    }
}

/// Tests must call the set-up functions and the factories, which a stub cannot stand in for.
fn check_hinted_functions(program: &Program) -> Result<(), Error> {
    let unit = program.unit();
    let mut hinted = unit.hints.set_up.iter().chain(unit.hints.factories.values().flatten());
    hinted.find(|function| !program.can_enter(**function)).map_or(Ok(()), |function| {
        Err(Error::input(format_args!(
            "the tests of {} cannot call `{}`, a set-up function or a factory; link the file that \
             defines it",
            unit.source.display(),
            unit.functions[*function].name
        )))
    })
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
