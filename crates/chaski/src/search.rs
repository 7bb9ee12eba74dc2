//! The way of one unit through the linker, the engines and the test writer.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chaski_engines::Settings;
use chaski_exec::Program;
use chaski_front::Analysed;
use chaski_model::case::TestCase;
use chaski_model::findings::{self, Findings};
use chaski_model::objective::{Location, Objective};
use chaski_model::record::{Outcome, Runnable, Suite, UnitRecord};
use chaski_model::unit::{FunctionId, Unit};
use chaski_store::Recipe;
use chaski_suite::{Native, ObjectCache, Plan, Published};

use crate::budget::Share;
use crate::checkpoints::Checkpoints;
use crate::compiler::{Compiler, Files, source_line};
use crate::ledger::HeadStart;
use crate::progress::{Progress, UnitProgress, Watcher};
use crate::regeneration::{Earlier, Keepsakes, Succession, Unfinished};
use crate::solver::Found;
use crate::uninterrupted::Uninterrupted;
use crate::{Error, Options, build_files, layout, test_comp};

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
    /// Of the tests' folder.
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
    pub notes: Vec<String>,
    /// The objectives that were proved uncoverable, and that a test then met.
    pub contradictions: Vec<String>,
}

/// Where a suite goes.
struct Place<'a> {
    root: &'a Path,
    subfolder: PathBuf,
    /// Those of the suite that is there, if the new one is to follow it.
    names: Option<HashMap<TestCase, String>>,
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
    pub fn search(
        &self,
        job: Job,
        mut start: HeadStart,
        earlier: Earlier,
        share: Share,
        save: &(dyn Fn(&Unit, &findings::Progress) + Sync),
    ) -> Result<Searched, Error> {
        let (Self { options, compiler, .. }, progress) = (self, self.progress.unit(job.path()));
        let Analysed { mut unit, module, fingerprint, assertion_handlers, .. } = job.analysed;
        let asked = unit.objectives.len();
        let manifest = earlier.manifest.as_ref().filter(|_| !options.fresh);
        let was_measured = |objective: &Objective| {
            let function = &unit.functions[objective.function].name;
            start.outcomes.contains_key(&objective.id)
                || manifest.is_some_and(|it| it.measures(function))
        };
        let others = Vec::from_iter(job.others.into_iter().filter(was_measured));
        unit.objectives.extend(others);
        options.go_on()?;
        let (module, files) = compiler.link(&unit, module)?;
        let program = Program::new(unit, module);
        let mut settings = Settings {
            replayed: start.replayed(program.unit()),
            earlier: start.progress,
            ..options.settings(&job.entries, self.solver, share)
        };
        let mut succession = Succession::begin(
            options,
            (program.unit(), &files),
            manifest,
            (&start.replays, start.harvest.as_ref()),
            &mut settings,
        )?;
        let premises = || files.premises(&fingerprint, program.unit(), &job.entries);
        if let Some(harvest) = &mut start.harvest {
            harvest.prepare(program.unit(), &premises(), &mut settings);
        }
        let keepsakes = Keepsakes::take(&earlier.edited, &options.out.join(&job.subfolder))?;
        let names = manifest.map(|_| std::mem::take(&mut succession.names));
        let place = Place { root: options.tests_folder(), subfolder: job.subfolder, names };
        let save = |progress: &_| save(program.unit(), progress);
        let checkpoints = Checkpoints::new(settings.earlier.clone(), &save);
        let competition = test_comp::Suite::begin(options, &program)?;
        let on_find = |cases: &[&TestCase]| {
            checkpoints.add(cases);
            // If a file cannot be written, the end of the suite says so.
            competition.iter().for_each(|suite| cases.iter().for_each(|case| _ = suite.add(case)));
        };
        let (watcher, unfinished) = (
            Watcher { progress: &progress, on_find: &on_find },
            Unfinished::of(options, &program.unit().source),
        );
        unfinished.mark()?;
        let written =
            self.write_suite(&program, &files, &assertion_handlers, place, settings, &watcher);
        let mut notes = [earlier.notes, keepsakes.notes()].concat();
        let (mut findings, suite, note) = written?;
        notes.extend(note);
        notes.extend(competition.map(|it| it.end(&findings.tests)).transpose()?.flatten());
        findings.progress.leads.append(&mut succession.idle_leads);

        let (key, tests) = (layout::key(&options.out, &files.unit.path), options.tests_folder());
        let linked = files.copies(&tests.join(&suite.subfolder), None).linked;
        let recipe = build_files::recipe(tests, key.clone(), (&files.unit, &linked), &suite);
        let mut provenance = compiler.provenance(&files, key, fingerprint.clone());
        provenance.tools.extend(self.solver.tool.clone());
        files.respell_proofs(&mut findings.statuses);
        crate::paths::respell(&mut findings.insight.trees, &mut findings.insight.blockers, &files);
        let mut record =
            UnitRecord::new(provenance, program.unit(), &findings, start.replays, source_line);
        start.proofs.add_to(&mut record, premises);
        record.faults.iter_mut().for_each(|fault| files.respell(&mut fault.location));
        if succession.is_final {
            start.last_search.add_to(&mut record, &start.outcomes);
        }
        record.insight.listings = crate::listings::of(&suite);
        match start.harvest {
            Some(harvest) => harvest.add_to(&mut record, premises()),
            None => {
                notes.extend(succession.explain(program.unit(), &mut record.objectives[..asked]))
            }
        }
        succession.end(
            options,
            (&program, &files),
            (&suite, &findings.tests),
            &record.objectives,
        )?;
        unfinished.clear();
        record.suite = Some(suite);
        for objective in &mut record.objectives[asked..] {
            if let (Outcome::Unknown { .. }, Some(earlier @ Outcome::Unknown { .. })) =
                (&objective.outcome, start.outcomes.get(&objective.id))
            {
                objective.outcome = earlier.clone();
            }
        }
        notes.extend((!start.built_otherwise.is_empty()).then(|| format!(
            "the replayed suite was built with other flags, so it does not count in these functions of {}: {}",
            files.unit.path.display(),
            Vec::from_iter(start.built_otherwise).join(", ")
        )));
        let contradictions = findings.contradictions.iter().map(|id| {
            let Objective { location: Location { file, line, column }, text, .. } =
                &program.unit().objectives[*id];
            format!("{}:{line}:{column}: {text}", file.display())
        });
        Ok(Searched {
            record,
            asked,
            remarks: Remarks { notes, contradictions: contradictions.collect() },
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
        let place = Place { root: &self.options.out, subfolder, names: None };
        let watcher = Watcher { progress, on_find: &|_| {} };
        let written =
            self.write_suite(program, files, assertion_handlers, place, settings, &watcher);
        written.map(|(findings, suite, _)| (findings, suite))
    }

    /// Also gives a note on how the tests were confirmed, if there is one.
    fn write_suite(
        &self,
        program: &Program,
        files: &Files,
        assertion_handlers: &[FunctionId],
        Place { root, subfolder, names }: Place,
        settings: Settings,
        watcher: &Watcher,
    ) -> Result<(Findings, Suite, Option<String>), Error> {
        let folder = PathBuf::from_iter(root.join(&subfolder).components());
        self.with_plan(program, files, assertion_handlers, (&folder, settings.jobs), |plan| {
            let mut native = Native::new(plan).map_err(Error::suite)?;
            names.into_iter().for_each(|names| native.follow_earlier(names));
            self.options.go_on()?;
            let mut findings = self.find(program, settings, &mut native, watcher)?;
            let seams = self.compiler.seams.of(&files.unit);
            let all_seams = seams.iter().chain(files.linked_seams.iter().flatten());
            findings
                .guesses
                .extend(BTreeSet::from_iter(all_seams.flat_map(|it| crate::seams::guesses(it))));
            let published = native.publish(&findings.tests).map_err(Error::suite)?;
            let note = published.note.clone();
            Ok((findings, suite(subfolder, published), note))
        })
    }

    /// Writes the marked copies that tests in this folder need, and gives `work` their plan.
    pub fn with_plan<T>(
        &self,
        program: &Program,
        files: &Files,
        assertion_handlers: &[FunctionId],
        (tests_folder, jobs): (&Path, usize),
        work: impl FnOnce(Plan) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { options, compiler, .. } = self;
        check_hinted_functions(program)?;
        check_cxx(options, files)?;
        let seams = compiler.seams.of(&files.unit);
        let copies = files.copies(tests_folder, seams.as_deref());
        copies.write(&files.origin).map_err(Error::suite)?;
        if let (Some(platform), None) = (&files.platform, &options.runner) {
            platform.check_host(&compiler.toolchain).map_err(Error::input)?;
        }
        let link_flags = options.runner_link_flags()?;
        let plan = Plan {
            toolchain: &compiler.toolchain,
            source: &files.unit,
            linked: &copies.linked,
            copies: Some(&copies),
            objects: &self.objects,
            unit: program.unit(),
            criteria: &compiler.criteria,
            tests_folder,
            stubbed: &program.stubbed(),
            undefined_globals: &program.undefined_globals(),
            foreign_symbols: &program.foreign_symbols(),
            assertion_handlers: compiler.has_fault_assertions().then_some(assertion_handlers),
            linked_allocations_can_fail: program.linked_allocations_can_fail(),
            jobs,
            framework: options.suite_framework()?,
            platform: files.platform.as_deref(),
            runner: options.suite_runner(&link_flags),
        };
        work(plan)
    }

    fn find(
        &self,
        program: &Program,
        settings: Settings,
        native: &mut Native,
        watcher: &Watcher,
    ) -> Result<Findings, Error> {
        if settings.entries.is_empty() {
            return Ok(Findings::default());
        }
        watcher.progress.searching(program.unit().objectives.len());
        let mut confirm = Uninterrupted { inner: native, options: self.options };
        chaski_engines::generate(program, &settings, &mut confirm, watcher).map_err(Error::suite)
    }
}

fn check_cxx(options: &Options, files: &Files) -> Result<(), Error> {
    use chaski_suite::Framework::{Gtest, Plain};
    let framework = options.suite_framework()?;
    let problem = match () {
        () if !files.unit.is_cxx() => return Ok(()),
        () if !matches!(framework, Plain | Gtest) => format!(
            "its tests cannot be for {}; use the framework `plain` or `gtest`",
            framework.title()
        ),
        () if files.platform.is_some() || files.unit.flags.iter().any(|it| it == "-m32") => {
            "its tests can only be for x86-64 Linux".to_owned()
        }
        () => return Ok(()),
    };
    Err(Error::input(format_args!("{} is C++, so {problem}", files.unit.path.display())))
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

fn suite(subfolder: PathBuf, published: Published) -> Suite {
    let Published { test_file, test_command, faults_file, faults_command, .. } = published;
    let faults = faults_file.zip(faults_command).map(|(file, command)| Runnable { file, command });
    Suite { subfolder, tests: Runnable { file: test_file, command: test_command }, faults }
}
