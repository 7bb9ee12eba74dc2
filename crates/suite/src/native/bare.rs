//! Tries a file for a bare target: on this machine, or built by the real compiler and given to the
//! user's runner.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use chaski_front::Source;
use chaski_model::test::Pace;

use super::compilers::{self, CLANG_QUIET, WARNINGS, build_flags};
use super::draft::{Draft, Trial, fired};
use super::outcome::OUT_OF_TIME;
use super::run::LONG_PATIENCE;
use super::transcript::{self, Bare};
use super::{Native, process};
use crate::print::{self, Scope};
use crate::{Error, Runner};

/// What the plain runner allows a test.
const HOST_PATIENCE: Duration = Duration::from_secs(10);

/// A board goes on after `main` returns, and its runner may too.
const GRACE: Duration = Duration::from_secs(1);

/// The flags of a twin that fit the target's headers to this machine's C library.
const HOST_ONLY: [&str; 3] = ["-D__CHASKI_TWIN__", "-D__errno=", "-D__assert_func("];

const MOST_OUTPUT: usize = 16 << 20;

impl Native<'_> {
    /// Explains a build for the target that failed for no particular test.
    pub(super) fn target_error(&self, message: &str) -> Error {
        let marks = ["error", "ld: ", "undefined reference"];
        let telling = message.lines().filter(|line| marks.iter().any(|it| line.contains(it)));
        let mut message = Vec::from_iter(telling.take(12)).join("\n");
        if message.contains("undefined reference") {
            message += "\ngive the target's start-up files and system calls in --runner-link";
        }
        Error::Build { path: self.plan.source.path.clone(), message }
    }

    /// gcc rejects glibc's headers once clang has preprocessed them.
    fn compile_with_clang(&self, text: &Path) -> Result<Option<PathBuf>, Error> {
        let (_, source) = self.plan.on_target(self.plan.source);
        let is_of_code = |flag: &&OsStr| {
            ["-m", "-f", "-std"].iter().any(|it| flag.to_string_lossy().starts_with(it))
        };
        let flags = build_flags(&source).into_iter().filter(is_of_code);
        let mut command = compilers::command(self.plan.toolchain.clang(), &source, flags);
        command.args(self.plan.platform.map(|it| format!("--target={}", it.triple)));
        let object = text.with_extension("o");
        command.args(CLANG_QUIET).arg("-c").arg(text).arg("-o").arg(&object);
        Ok(compilers::compile(command)?.succeeded.then_some(object))
    }

    fn objects_for_target(&self) -> Result<Vec<PathBuf>, Error> {
        let compile = |linked: &Source| {
            let (compiler, source) = self.plan.on_target(linked);
            self.plan.objects.object(compiler, &source, &["-w"])
        };
        process::in_parallel(self.plan.jobs, self.plan.linked, compile).into_iter().collect()
    }
}

impl Draft<'_> {
    /// Builds the file as it is, with the user's own compiler and flags, and runs it on the target.
    pub fn on_target(
        &self,
        native: &Native,
        runner: &Runner,
        options: &[&str],
    ) -> Result<Trial, Error> {
        let arguments = WARNINGS.iter().chain(options).map(OsString::from);
        let arguments = arguments.chain(["-iquote".into(), native.layout.folder.clone().into()]);
        self.build_for_target(native, runner, arguments.chain([self.path.clone().into()]), "target")
    }

    pub fn probed_on_target(
        &self,
        native: &Native,
        runner: &Runner,
        scope: &Scope,
    ) -> Result<Trial, Error> {
        let mut flags = native.plan.source.flags.clone();
        flags.retain(|flag| !HOST_ONLY.iter().any(|it| flag.to_string_lossy().starts_with(it)));
        let mut instrumented = match self.instrumented(native, &flags)? {
            Ok(instrumented) => instrumented,
            Err(refused) => return Ok(refused),
        };
        instrumented.text.extend(print::bare_probes(scope, native.row_size()).bytes());
        let text = self.folder.join("probed.i");
        fs::write(&text, instrumented.text).map_err(Error::io("write", &text))?;
        let build = |file: PathBuf| {
            let arguments = ["-w".into(), "-O0".into(), file.into()];
            self.build_for_target(native, runner, arguments.into_iter(), "probed")
        };
        let mut trial = build(text.clone())?;
        if trial.refusal.is_some()
            && let Some(object) = native.compile_with_clang(&text)?
        {
            trial = build(object)?;
        }
        let ended = trial.outcomes.iter().flatten().filter(|(_, failure)| failure.is_none());
        if ended.count() > trial.labels.len() {
            let problem = "some of the program's output was lost".to_owned();
            return Err(Error::Runner { command: runner.command.to_owned(), problem });
        }
        Ok(trial)
    }

    fn build_for_target(
        &self,
        native: &Native,
        runner: &Runner,
        arguments: impl Iterator<Item = OsString>,
        name: &str,
    ) -> Result<Trial, Error> {
        let (compiler, source) = native.plan.on_target(native.plan.source);
        let program = self.folder.join(name).with_extension("elf");
        let mut command = compilers::command(compiler, &source, build_flags(&source));
        command.args(arguments).args(runner.link_flags);
        self.link(native, &mut command, &native.objects_for_target()?, &program)?;
        let mut trial = self.trial(compilers::compile(command)?);
        if trial.refusal.is_none() {
            let mut command = Command::new("sh");
            command
                .arg("-c")
                .arg(format!("{} \"$1\"", runner.command.trim_end()))
                .arg("sh")
                .arg(&program);
            let fail = |problem| Error::Runner { command: runner.command.to_owned(), problem };
            let ran = self.run_bare(native, command, runner.patience)?.map_err(fail)?;
            (trial.outcomes, trial.labels) = (ran.outcomes, ran.labels);
        }
        Ok(trial)
    }

    pub(super) fn run_bare_on_host(&self, native: &Native, program: &Path) -> Result<Trial, Error> {
        let mut command = Command::new(program);
        command.current_dir(&self.folder);
        let patience = if self.paces.contains(&Pace::Long) { LONG_PATIENCE } else { HOST_PATIENCE };
        let fail = |message| Error::Start { path: native.plan.source.path.clone(), message };
        self.run_bare(native, command, patience)?.map_err(fail)
    }

    /// A test that crashes or hangs ends the run, and those after it have no outcome. What goes
    /// wrong outside any test is the inner error.
    fn run_bare(
        &self,
        native: &Native,
        command: Command,
        patience: Duration,
    ) -> Result<Result<Trial, String>, Error> {
        let total = self.names.len();
        let (mut lines_end, mut has_ended) = (0, false);
        // Only the runner's own lines count as a sign of life.
        let (finished, was_stopped) = process::watch(command, |output| {
            let start = lines_end;
            lines_end +=
                output[start..].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
            let new = String::from_utf8_lossy(&output[start..lines_end]);
            let has_progress =
                output.is_empty() || new.contains("run  test_") || new.contains("probes ");
            if output.len() > MOST_OUTPUT {
                Some(Duration::ZERO)
            } else if !has_ended && new.lines().any(|line| transcript::is_summary(line, total)) {
                has_ended = true;
                Some(GRACE)
            } else {
                (has_progress && !has_ended).then_some(patience)
            }
        })?;
        let run = Bare::read(&finished.output, &self.names);
        let have_passed = run.ended.iter().all(|(failure, _)| failure.is_none());
        let problem = match (run.has_summary, was_stopped) {
            _ if run.is_within_test => None,
            (true, false) if have_passed && !finished.succeeded => {
                Some("it failed, although the tests passed".to_owned())
            }
            (true, _) => None,
            (false, true) => Some(format!("no test began or ended for {} s", patience.as_secs())),
            (false, false) if run.ended.is_empty() => {
                Some("it ended before the first test".to_owned())
            }
            (false, false) => Some("it ended between two tests".to_owned()),
        };
        if let Some(problem) = problem {
            let last_lines = Vec::from_iter(finished.output.lines().rev().take(10));
            let shown = last_lines.iter().rev().map(|line| format!("\n  {line:.200}"));
            return Ok(Err(problem + &String::from_iter(shown)));
        }
        let cut = if was_stopped { OUT_OF_TIME } else { "it crashed, or ended the program" };
        let failures = run.ended.iter().map(|(failure, _)| failure.clone());
        let failures = failures.chain(run.is_within_test.then(|| Some(cut.to_owned())));
        let names = self.names.iter().map(|name| (*name).to_owned());
        let row_size = native.row_size();
        let rows =
            run.ended.iter().map(|(_, bits)| &bits[..]).take_while(|bits| bits.len() == row_size);
        let rows = [vec![0; row_size], Vec::from_iter(rows).concat()].concat();
        Ok(Ok(Trial {
            outcomes: Some(names.zip(failures).collect()),
            labels: fired(&rows, row_size),
            ..Trial::default()
        }))
    }
}
