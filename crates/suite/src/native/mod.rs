//! Builds and runs the very files that the user gets, and publishes them.

mod bare;
mod compilers;
mod diagnostics;
mod draft;
mod earlier;
mod kit;
mod measure;
mod objects;
mod outcome;
mod process;
mod quick_probes;
mod round;
mod run;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, panic, thread};

use chaski_model::test::{Confirm, Pace, Test, Verdict};
use tempfile::TempDir;

pub use self::compilers::build_flags;
use self::compilers::{CLANG_QUIET, SANITIZED, Survey};
pub use self::earlier::{Failure, earlier_tests, run_earlier};
pub use self::objects::ObjectCache;
use self::round::{Lessons, Rounds};
use crate::layout::{Kind, Layout};
use crate::print::{self, Scope};
use crate::{Error, Framework, Plan, Published};

pub(crate) const GCC: &str = "gcc";

/// Confirms and publishes the tests of one unit.
pub struct Native<'a> {
    plan: Plan<'a>,
    layout: Layout,
    scratch: TempDir,
    /// It is taken while the caller searches.
    surveyor: Mutex<Option<thread::JoinHandle<Result<Survey, Error>>>>,
    survey: OnceLock<Survey>,
    objects: OnceLock<Objects>,
    kit: OnceLock<kit::Kit>,
    lessons: Lessons,
    earlier: earlier::Habits,
}

/// The linked files, compiled once.
struct Objects {
    sanitized: Vec<PathBuf>,
    /// None if gcc cannot compile them.
    optimised: Option<Vec<PathBuf>>,
}

impl<'a> Native<'a> {
    /// Creates the tests' folder, and starts on work that can overlap with the search.
    pub fn new(plan: Plan<'a>) -> Result<Self, Error> {
        let mut stubbed = plan.stubbed.iter().map(|id| &plan.unit.functions[*id]);
        if let Some(own) = stubbed.find(|function| function.is_defined) {
            return Err(Error::StubOfOwnFunction {
                function: own.name.clone(),
                path: plan.source.path.clone(),
            });
        }
        let layout = Layout::new(&plan)?;
        let scratch = std::path::absolute(env::temp_dir())
            .and_then(|base| TempDir::with_prefix_in("chaski-", base));
        let scratch = scratch.map_err(Error::io("create a folder in", &env::temp_dir()))?;
        let (clang, source) = (plan.toolchain.clang().to_owned(), plan.source.clone());
        let surveyor = Mutex::new(Some(thread::spawn(move || Survey::take(&clang, &source))));
        let (survey, objects) = (OnceLock::new(), OnceLock::new());
        Ok(Self {
            plan,
            layout,
            scratch,
            surveyor,
            survey,
            objects,
            kit: OnceLock::new(),
            lessons: Lessons::default(),
            earlier: Default::default(),
        })
    }

    /// Writes the test file, even with no tests, and writes or removes the faults file.
    pub fn publish(&self, tests: &[(String, Test)]) -> Result<Published, Error> {
        let macros = &self.survey()?.macros;
        let (scope, plain) = (Scope::new(&self.plan, macros), Scope::plain(&self.plan, macros));
        let of_kind = |kind| -> Vec<_> {
            let chosen = tests.iter().filter(|(_, test)| Kind::of(test) == kind);
            chosen.map(|(name, test)| (name.as_str(), test)).collect()
        };
        let names = Vec::from_iter(of_kind(Kind::Tests).into_iter().map(|(name, _)| name));
        let is_gtest = self.plan.framework == Framework::Gtest;
        self.layout
            .update_gtest(is_gtest.then(|| print::gtest::file(&self.layout, &names)).as_deref())?;
        let (test_file, test_command) = self.write(&scope, Kind::Tests, &of_kind(Kind::Tests))?;
        let (faults_file, faults_command) = match &of_kind(Kind::Faults)[..] {
            [] => self.layout.remove(Kind::Faults).map(|()| None)?,
            reproducers => Some(self.write(&plain, Kind::Faults, reproducers)?),
        }
        .unzip();
        let note =
            self.kit.get().filter(|kit| kit.is_stand_in).map(|_| kit::note(self.plan.framework));
        Ok(Published { test_file, faults_file, test_command, faults_command, note })
    }

    fn write(
        &self,
        scope: &Scope,
        kind: Kind,
        tests: &[(&str, &Test)],
    ) -> Result<(PathBuf, String), Error> {
        let listing = print::file(scope, &self.layout, kind, self.lessons.silenced(kind), tests)
            .map_err(|unprintable| {
                let problems = unprintable
                    .iter()
                    .map(|(at, reason)| format!("{}: {}", tests[*at].0, reason.0));
                Error::Internal {
                    path: self.plan.source.path.clone(),
                    problem: problems.collect::<Vec<_>>().join("; "),
                }
            })?;
        self.layout.write(kind, &listing.text)?;
        Ok((
            self.plan.tests_folder.join(self.layout.file_name(kind)),
            self.layout.command(&self.plan, kind)?,
        ))
    }

    fn survey(&self) -> Result<&Survey, Error> {
        if let Some(survey) = self.survey.get() {
            return Ok(survey);
        }
        let surveyor = self.surveyor.lock().unwrap_or_else(PoisonError::into_inner).take();
        let survey = match surveyor {
            Some(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?,
            None => Survey::take(self.plan.toolchain.clang(), self.plan.source)?,
        };
        Ok(self.survey.get_or_init(|| survey))
    }

    fn kit(&self) -> Result<&kit::Kit, Error> {
        if let Some(kit) = self.kit.get() {
            return Ok(kit);
        }
        let kit = kit::Kit::find(self)?;
        Ok(self.kit.get_or_init(|| kit))
    }

    /// The bytes that hold a bit for each label.
    fn row_size(&self) -> usize {
        self.plan.unit.labels.len() / 8 + 1
    }

    fn objects(&self) -> Result<&Objects, Error> {
        if let Some(objects) = self.objects.get() {
            return Ok(objects);
        }
        let sanitized = [&SANITIZED[..], &CLANG_QUIET].concat();
        let sanitized = self.compile_linked(self.plan.toolchain.clang(), &sanitized)?;
        let optimised = self.compile_linked(Path::new(GCC), &["-O2", "-g0", "-w"]).ok();
        Ok(self.objects.get_or_init(|| Objects { sanitized, optimised }))
    }

    fn compile_linked(&self, compiler: &Path, options: &[&str]) -> Result<Vec<PathBuf>, Error> {
        let compile = |source: &_| self.plan.objects.object(compiler, source, options);
        let compiled = process::in_parallel(self.plan.jobs, self.plan.linked, compile);
        compiled.into_iter().collect()
    }

    /// Explains a sanitized build that failed for no particular test.
    fn build_error(&self, message: &str) -> Error {
        let toolchain = self.plan.toolchain;
        let is_missing = |line: &str| line.contains("libclang_rt") && line.contains("No such file");
        if message.lines().any(is_missing) {
            let major = toolchain.version().split('.').next().unwrap_or_default().to_owned();
            return Error::NoSanitizers { clang: toolchain.clang().to_owned(), major };
        }
        let first_lines = message.lines().take(20).collect::<Vec<_>>().join("\n");
        Error::Build { path: self.plan.source.path.clone(), message: first_lines }
    }
}

impl Confirm for Native<'_> {
    type Error = Error;

    fn confirm(&mut self, tests: &[Test]) -> Result<Vec<Verdict>, Error> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        if let [test @ Test { pace: Pace::Unmeasured(_), .. }] = tests {
            if self.plan.runner().is_some() {
                let reason = "it runs too long to be measured through a runner".to_owned();
                return Ok(vec![Verdict::Rejected { reason }]);
            }
            return Ok(vec![measure::measure(self, test)?]);
        }
        let (verdicts, lessons) = Rounds::confirm(self, self.survey()?, self.objects()?, tests)?;
        self.lessons = lessons;
        Ok(verdicts)
    }
}

impl Drop for Native<'_> {
    /// Waits for the survey's clang, so that it is not left behind.
    fn drop(&mut self) {
        if let Ok(Some(thread)) = self.surveyor.get_mut().map(Option::take) {
            thread.join().ok();
        }
    }
}
